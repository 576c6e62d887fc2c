#include "LaunchTimer.h"

#include <chrono>

using namespace kdsl;
using namespace kdsl::tool;

LaunchTimer::LaunchTimer(Device device, const std::vector<NamedArray> &arrays,
                         const KernelImage &image)
    : device(std::move(device)) {
  for (const NamedArray &named : arrays)
    if (image.parameters[named.parameter].written)
      saved.emplace_back(named.array, named.array.copy());
}

static std::string describe(double milliseconds) {
  std::array<char, 32> text = {};
  bool isShort = milliseconds < 1;
  std::snprintf(text.data(), text.size(), isShort ? "%.1f us" : "%.2f ms",
                milliseconds * (isShort ? 1000 : 1));
  return text.data();
}

std::string LaunchTimer::report(const std::function<void()> &launch) const {
  using Clock = std::chrono::steady_clock;
  constexpr size_t maxLaunches = 100;
  device.setPrintOptions({.sink = [](std::string_view) {}});
  Stream stream(device);
  std::vector<double> times;
  for (auto end = Clock::now() + std::chrono::seconds(1);
       times.size() < maxLaunches && (times.empty() || Clock::now() < end);) {
    for (const auto &[array, original] : saved)
      array.copyFrom(original);
    Event start = stream.record();
    launch();
    times.push_back(stream.record().millisecondsSince(start));
  }
  std::ranges::sort(times);
  return "time on " + device.info().id + ": " +
         describe(times[times.size() / 2]) + " (median of " +
         std::to_string(times.size()) + "; fastest " + describe(times.front()) +
         ", slowest " + describe(times.back()) + ")\n";
}
