#include "Job.h"

#include "Data.h"
#include "Stopwatch.h"

#include <cstdio>

using namespace kdsl;
using namespace kdsl::bench;

Job bench::writing(const AnyArray &output, Judge isRight) {
  // As a float, this is NaN.
  return {output, [=] { output.buffer().fill(0xff); }, std::move(isRight)};
}

Job bench::addingTo(const AnyArray &output, Judge isRight) {
  return {output, [=] { output.buffer().fill(0); }, std::move(isRight)};
}

Contender bench::contenderFor(const Job &job, Work work) {
  auto isRight = [=](bool spoil) {
    job.reset();
    work();
    if (spoil)
      runHelper(job.device(), "spoil", 1, {job.output.reshape(-1)});
    return job.isRight();
  };
  bool onGpu = isGpu(job.device());
  auto sink = job.device().zeros<float>(1);
  auto batch = [=, work = std::move(work)](int repeats, double lead) {
    if (job.needsReset)
      job.reset();
    if (onGpu)
      occupy(sink, lead);
    Stream stream(job.device());
    Event start = stream.record();
    double host = timeOnHost([&] {
      for (int i = 0; i < repeats; ++i)
        work();
    });
    return Stopwatch::Times{stream.record().millisecondsSince(start), host};
  };
  return {isRight, Stopwatch(batch, onGpu && !job.needsReset)};
}

Contender bench::queueing(const Job &job, Work work) {
  Contender contender = contenderFor(job, work);
  contender.time = [device = job.device(), work = std::move(work)] {
    // Too few to fill the driver's queue, which would make the host wait.
    constexpr int repeats = 200;
    device.wait();
    double time = timeOnHost([&] {
      for (int i = 0; i < repeats; ++i)
        work();
    });
    return time / repeats;
  };
  return contender;
}

Contender bench::inARow(const Job &job, Work work, Work timed) {
  Contender contender = contenderFor(job, std::move(work));
  contender.time = [job, timed = std::move(timed)] {
    int repeats = isGpu(job.device()) ? 200 : 2;
    job.reset();
    job.device().wait();
    double time = timeOnHost([&] {
      for (int i = 0; i < repeats; ++i)
        timed();
      job.device().wait();
    });
    return time / repeats;
  };
  return contender;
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
                         PlanBuilder builder(job.device(), {}, choices);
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
  if (!isCuda(job.device()))
    return {};
  return {{std::move(name), [job, prepare = std::move(prepare)] {
             return contenderFor(job, prepare());
           }}};
}
