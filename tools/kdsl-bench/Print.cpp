#include "Results.h"

#include <cmath>
#include <iostream>
#include <utility>

using namespace kdsl;
using namespace kdsl::bench;

static std::string formatted(const char *format, double value) {
  std::array<char, 64> text = {};
  std::snprintf(text.data(), text.size(), format, value);
  return text.data();
}

static std::string timeOf(const Timing &timing) {
  return formatted(timing.fastest < 0.1 ? "%.5f" : "%.4f", timing.fastest);
}

static std::string rateOf(const Result &result, const Timing &timing) {
  if (result.benchmark.isChecked)
    return formatted("%.1f ns/access", timing.fastest * 1e6 / result.accesses);
  if (result.flops)
    return formatted("%.0f GFLOP/s", result.flops / timing.fastest / 1e6);
  if (result.bytes)
    return formatted("%.0f GB/s", result.bytes / timing.fastest / 1e6);
  return "";
}

static void printLine(std::FILE *to, const std::array<std::string, 8> &cells) {
  // Negative ones are aligned left.
  constexpr std::array widths = {-17, -31, 9, 14, -14, 9, 9, 0};
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) {
    std::string padding(
        std::max<int64_t>(std::abs(widths[i]) - std::ssize(cells[i]), 0), ' ');
    line += (widths[i] < 0 ? cells[i] + padding : padding + cells[i]) + "  ";
  }
  line.erase(line.find_last_not_of(' ') + 1);
  std::fprintf(to, "%s\n", line.c_str());
  std::fflush(to);
}

void bench::printHeading(std::FILE *to, const DeviceInfo &device) {
  std::fprintf(to, "%s: %s, %u compute units\n\n", device.id.c_str(),
               device.name.c_str(), device.computeUnits);
  printLine(to, {"benchmark", "size", "kdsl ms", "rate", "peer", "peer ms",
                 "our speed"});
}

void bench::printRows(std::FILE *to, const Result &result) {
  std::string name(result.benchmark.name);
  auto isTimed = [](const Timing &timing) { return timing.failure.empty(); };
  for (const Timing &ours : result.ours) {
    if (!isTimed(ours))
      continue;
    std::string time = timeOf(ours), rate = rateOf(result, ours),
                variant = ours.contender == "kdsl" ? "" : ours.contender;
    for (const Timing &peer : result.peers)
      if (isTimed(peer))
        printLine(to,
                  {name, result.size, time, rate, peer.contender, timeOf(peer),
                   formatted("%.3fx", peer.fastest / ours.fastest), variant});
    if (std::ranges::none_of(result.peers, isTimed))
      printLine(to, {name, result.size, time, rate, "", "", "", variant});
  }
  for (const auto *side : {&result.ours, &result.peers})
    for (const Timing &timing : *side)
      if (!isTimed(timing))
        printLine(to, {name, result.size,
                       timing.contender + " failed: " + timing.failure});
}

void bench::printMeans(std::FILE *to, const std::vector<Result> &results) {
  std::map<std::string, std::pair<double, int>> sums;
  for (const Result &result : results) {
    for (const Timing &peer : result.peers) {
      if (!result.hasFailure()) {
        sums[peer.contender].first +=
            std::log(peer.fastest / result.ours.front().fastest);
        ++sums[peer.contender].second;
      }
    }
  }
  for (const auto &[peer, sum] : sums)
    if (sum.second > 1)
      printLine(to, {"all", "geometric mean", "", "", peer, "",
                     formatted("%.3fx", std::exp(sum.first / sum.second))});
}

static std::string jsonString(std::string_view text) {
  std::string result = "\"";
  for (unsigned char c : text) {
    std::array<char, 8> piece = {char(c)};
    if (c < ' ' || c == '"' || c == '\\')
      std::snprintf(piece.data(), piece.size(), "\\u%04x", c);
    result += piece.data();
  }
  return result + "\"";
}

static void printTimings(const char *key, const std::vector<Timing> &timings) {
  std::cout << ",\n     \"" << key << "\": [";
  const char *separator = "";
  for (const Timing &timing : timings) {
    std::cout << std::exchange(separator, ", ")
              << "{\"contender\": " << jsonString(timing.contender);
    if (timing.failure.empty())
      std::cout << ", \"fastest_ms\": " << timing.fastest
                << ", \"median_ms\": " << timing.median << "}";
    else
      std::cout << ", \"failure\": " << jsonString(timing.failure) << "}";
  }
  std::cout << "]";
}

void bench::printJson(const DeviceInfo &device, const Options &options,
                      const std::vector<Result> &results) {
  std::cout << std::boolalpha << "{\n  \"version\": 1"
            << ",\n  \"device\": " << jsonString(device.id)
            << ",\n  \"name\": " << jsonString(device.name)
            << ",\n  \"checked\": " << options.checks
            << ",\n  \"benchmarks\": [";
  const char *separator = "";
  for (const Result &result : results) {
    const Benchmark &benchmark = result.benchmark;
    std::cout << std::exchange(separator, ",")
              << "\n    {\"name\": " << jsonString(benchmark.name)
              << ", \"family\": " << jsonString(benchmark.family)
              << ", \"size\": " << jsonString(result.size)
              << ", \"usual_size\": " << result.hasUsualSize
              << ", \"elements\": " << result.elements;
    for (auto [key, value] :
         {std::pair("bytes", result.bytes), std::pair("flops", result.flops),
          std::pair("accesses", result.accesses)})
      if (value)
        std::cout << ", \"" << key << "\": " << formatted("%.15g", value);
    printTimings("ours", result.ours);
    printTimings("peers", result.peers);
    std::cout << "}";
  }
  std::cout << "]\n}\n";
}
