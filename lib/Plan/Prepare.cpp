// Compiles, loads and checks a plan's kernels, several at once.

#include "Bindings.h"
#include "kdsl/Runtime/Core/Internal/Executable.h"

#include <thread>

using namespace kdsl;

/// Each compilation takes memory, and the front end serves one at a time.
static constexpr unsigned mostThreads = 8;

/// Runs the jobs until one fails, and says nothing of that.
static void attemptInParallel(const std::vector<std::function<void()>> &jobs) {
  std::atomic<size_t> next = 0;
  auto work = [&] {
    try {
      for (size_t job = next++; job < jobs.size(); job = next++)
        jobs[job]();
    } catch (...) {
      next = jobs.size();
    }
  };
  size_t count = std::min<size_t>(
      jobs.size(), std::min(std::thread::hardware_concurrency(), mostThreads));
  std::vector<std::jthread> threads;
  try {
    while (threads.size() + 1 < count)
      threads.emplace_back(work);
  } catch (const std::system_error &) {
    next = jobs.size();
  }
  work();
}

void Plan::State::prepareLaunches(size_t first, const WithSlots &withSlots) {
  std::vector<const Launch *> launches;
  for (const Step &step : std::span(steps).subspan(first))
    if (const auto *launch = std::get_if<Launch>(&step))
      launches.push_back(launch);

  // A launch that is like an earlier one would only wait for its compilation.
  std::vector<std::pair<const std::string *, std::vector<Type>>> seen;
  std::vector<std::function<void()>> jobs;
  for (const Launch *launch : launches)
    withSlots(*launch, [&](Slots slots) {
      const Kernel &kernel = launch->kernel;
      if (!kernel.mayCompileAside(launch->on(device), slots))
        return;
      std::pair key(&kernel.name(), kernel.typesFor(launch->examples));
      if (std::ranges::count(seen, key))
        return;
      seen.push_back(std::move(key));
      jobs.emplace_back([&, launch] {
        withSlots(*launch, [&](Slots own) {
          launch->kernel.executableFor(launch->on(device), own);
        });
      });
    });
  if (jobs.size() > 1)
    attemptInParallel(jobs);

  // This meets any failure again, so the error is that of the earliest step.
  for (const Launch *launch : launches)
    withSlots(*launch, [&](Slots slots) {
      const rt::Executable &executable =
          launch->kernel.executableFor(launch->on(device), slots);
      executable.validate(launch->on(device), slots);
      mayAssert |= executable.image().launch.takesReportBuffer;
    });
}

void Plan::State::prepare(size_t first) {
  prepareLaunches(first, [](const Launch &launch, const auto &use) {
    use(Argument::flatten(launch.examples));
  });
}

void Plan::State::prepareFor(const std::vector<Operand> &arguments) {
  Buffer temporaries = device.placeholder(temporaryBytes);
  Bindings own(*this, arguments, temporaries);
  // Bindings serve one launch at a time, so each other thread needs its own.
  prepareLaunches(0, [&, caller = std::this_thread::get_id()](
                         const Launch &launch, const auto &use) {
    if (std::this_thread::get_id() == caller)
      use(own.bind(launch));
    else
      use(Bindings(*this, arguments, temporaries).bind(launch));
  });
}
