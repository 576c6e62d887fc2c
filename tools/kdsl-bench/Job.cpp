#include "Job.h"

#include "Data.h"

#include <cmath>
#include <cstdio>

using namespace kdsl;
using namespace kdsl::bench;

Job bench::writing(const AnyArray &output, Judge isRight) {
  // As a float, this is NaN.
  return {output.device(), [=] { output.buffer().fill(0xff); },
          std::move(isRight)};
}

Job bench::addingTo(const AnyArray &output, Judge isRight) {
  return {output.device(), [=] { output.buffer().fill(0); },
          std::move(isRight)};
}

namespace {

/// Times work between two events. A GPU is kept busy until the host has queued
/// all of it, and short work is repeated, so that neither the host's pace nor
/// the events' own cost counts. Each call learns both amounts from the last.
struct Stopwatch {
  double operator()() {
    if (job.needsReset)
      job.reset();
    if (isGpu(job.device))
      occupy(sink, std::min(0.1 + 2 * repeats * queueing, 5.0));
    Stream stream(job.device);
    Event start = stream.record();
    queueing = timeOnHost([&] {
      for (int i = 0; i < repeats; ++i)
        work();
    });
    double time = stream.record().millisecondsSince(start) / repeats;
    queueing /= repeats;
    if (isGpu(job.device) && !job.needsReset)
      repeats = int(std::clamp(std::ceil(0.25 / time), 1.0, 20.0));
    return time;
  }

  Job job;
  Work work;
  Array<float> sink = job.device.zeros<float>(1);
  int repeats = 1;
  /// The host's milliseconds for queueing the work once.
  double queueing = 0;
};

} // namespace

Contender bench::contenderFor(const Job &job, Work work) {
  auto isRight = [=] {
    job.reset();
    work();
    return job.isRight();
  };
  return {isRight, Stopwatch{job, std::move(work)}};
}

static std::string labelOf(const Choices &choices) {
  std::string text;
  for (const auto &[name, value] : choices)
    text += (text.empty() ? "" : " ") + name + "=" + std::to_string(value);
  return text.empty() ? "kdsl" : text;
}

/// A misspelt name would otherwise look like a parameter that changes nothing.
static void noteUnused(const PlanBuilder &builder, Choices choices) {
  for (const TuningParameter &parameter : builder.tuningParameters())
    choices.erase(parameter.fullName());
  for (const auto &[name, value] : choices)
    std::fprintf(stderr, "  the plan does not use %s\n", name.c_str());
}

std::vector<Contest::Entry>
bench::plansFor(const Setting &setting, const Job &job,
                const std::function<void(PlanBuilder &)> &addSteps) {
  std::vector<Contest::Entry> entries;
  auto add = [&](const Choices &choices) {
    bool isLast = entries.size() == setting.variants.size();
    entries.push_back({labelOf(choices), [=] {
                         PlanBuilder builder(job.device, {}, choices);
                         addSteps(builder);
                         if (isLast)
                           noteUnused(builder, choices);
                         return contenderFor(
                             job, [plan = builder.build()] { plan.run(); });
                       }});
  };
  add({});
  std::ranges::for_each(setting.variants, add);
  return entries;
}

std::vector<Contest::Entry> bench::cudaPeer(std::string name, const Job &job,
                                            std::function<Work()> prepare) {
  if (!isCuda(job.device))
    return {};
  return {{std::move(name), [job, prepare = std::move(prepare)] {
             return contenderFor(job, prepare());
           }}};
}
