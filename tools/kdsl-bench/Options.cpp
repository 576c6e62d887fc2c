#include "Options.h"

#include <charconv>
#include <getopt.h>
#include <utility>

using namespace kdsl;
using namespace kdsl::bench;

std::string bench::usage() {
  std::string text = R"(usage: kdsl-bench [OPTION...] [NAME...]

Runs the named benchmarks and families, or else all. Any other word stands for
the benchmarks whose names contain it.

  --device DEV      auto (the default), cpu, cuda[:N], hip[:N] or emu[:gfx942]
  --size S1,S2      runs at each size: 1000003, 2^20, 2^20+1, 100x4097 or usual.
                    One number counts the elements of a vector or of a square
                    matrix, the points of all FFTs, or a KDE's pairs. Extents
                    are rows x columns, FFTs x length, samples x points, or for
                    a matmul rows x inner x columns
  --set NAME=V1,V2  also runs the library with each of these values for a tuning
                    parameter; given several times, with each combination
  --rounds N        how often each contender is timed; 15 by default
  --no-peers        runs kdsl alone
  --unchecked       does not check results
  --spoil           changes one element of each result, to try the checks
  --json            prints JSON, and the table goes to standard error
  --quick           uses a tiny size, which shows only that the benchmarks work
)";
  std::string_view family;
  for (const Benchmark &benchmark : allBenchmarks()) {
    if (std::exchange(family, benchmark.family) != benchmark.family)
      text.append("\n").append(family).append(":");
    if (text.size() - text.rfind('\n') + benchmark.name.size() > 80)
      text += "\n ";
    text.append(" ").append(benchmark.name);
  }
  return text + "\n";
}

[[noreturn]] static void refuse(std::string_view rule, std::string_view text) {
  throw std::invalid_argument(
      std::string(rule).append(", not '").append(text).append("'"));
}

static std::vector<std::string_view> split(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  for (size_t end; (end = text.find(mark)) != text.npos;
       text.remove_prefix(end + 1))
    parts.push_back(text.substr(0, end));
  parts.push_back(text);
  return parts;
}

static std::optional<int64_t> parseInteger(std::string_view text, int64_t least,
                                           int64_t most) {
  int64_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least ||
      value > most)
    return std::nullopt;
  return value;
}

static constexpr int64_t largestSize = int64_t(1) << 40;

/// "1000", "2^20", "2^20+1" or "2^20-1". Gives 0 for anything else.
static int64_t parseExtent(std::string_view text) {
  if (!text.starts_with("2^"))
    return parseInteger(text, 1, largestSize).value_or(0);
  size_t sign = text.find_first_of("+-");
  auto exponent = parseInteger(text.substr(0, sign).substr(2), 0, 40);
  auto offset = sign == text.npos
                    ? 0
                    : parseInteger(text.substr(sign + 1), 0, largestSize);
  if (!exponent || !offset)
    return 0;
  bool isLess = sign != text.npos && text[sign] == '-';
  return (int64_t(1) << *exponent) + (isLess ? -*offset : *offset);
}

static std::optional<Shape> parseSize(std::string_view text) {
  if (text == "usual")
    return std::nullopt;
  std::vector<int64_t> extents;
  int64_t room = largestSize;
  for (std::string_view part : split(text, 'x')) {
    int64_t extent = parseExtent(part);
    if (extent < 1 || extent > room || extents.size() == 3)
      refuse("--size takes 1 to 2^40 elements, as in 1000, 2^20+1 or 100x4097",
             text);
    room /= extents.emplace_back(extent);
  }
  return Shape(extents);
}

/// Each variant with each value of "NAME=V1,V2".
static std::vector<Choices> combine(std::vector<Choices> variants,
                                    std::string_view text) {
  constexpr const char *rule = "--set takes integers, as in scan.items=8,16";
  std::vector<std::string_view> sides = split(text, '=');
  if (sides.size() != 2 || sides[0].empty())
    refuse(rule, text);
  if (variants.empty())
    variants.emplace_back();
  std::string name(sides[0]);
  if (variants.front().contains(name))
    refuse("--set takes all values of a parameter at once", text);
  std::vector<Choices> result;
  for (const Choices &variant : variants) {
    for (std::string_view part : split(sides[1], ',')) {
      std::optional<int64_t> value = parseInteger(part, INT64_MIN, INT64_MAX);
      if (!value)
        refuse(rule, text);
      result.emplace_back(variant).emplace(name, *value);
    }
    if (result.size() > 1000)
      throw std::invalid_argument("--set allows 1000 combinations");
  }
  return result;
}

static std::vector<Benchmark> choose(std::span<char *> words) {
  std::vector<Benchmark> all(allBenchmarks().begin(), allBenchmarks().end());
  std::vector<Benchmark> chosen;
  for (std::string_view word : words) {
    size_t before = chosen.size();
    for (const Benchmark &each : all)
      if (each.name == word || each.family == word)
        chosen.push_back(each);
    bool isName = chosen.size() > before;
    for (const Benchmark &each : all)
      if (!isName && each.name.find(word) != word.npos)
        chosen.push_back(each);
    if (chosen.size() == before)
      throw std::invalid_argument("no benchmark's name contains '" +
                                  std::string(word) + "'");
  }
  return words.empty() ? all : chosen;
}

Options bench::parseOptions(int argc, char **argv) {
  static constexpr option flags[] = {
      {"device", required_argument, nullptr, 'd'},
      {"size", required_argument, nullptr, 's'},
      {"set", required_argument, nullptr, 'v'},
      {"rounds", required_argument, nullptr, 'r'},
      {"no-peers", no_argument, nullptr, 'p'},
      {"unchecked", no_argument, nullptr, 'u'},
      {"spoil", no_argument, nullptr, 'x'},
      {"json", no_argument, nullptr, 'j'},
      {"quick", no_argument, nullptr, 'q'},
      {"help", no_argument, nullptr, 'h'},
      {}};
  Options options;
  for (int flag; (flag = getopt_long(argc, argv, ":h", flags, nullptr)) >= 0;) {
    if (flag == '?' || flag == ':')
      throw std::invalid_argument(
          std::string(argv[optind - 1]) +
          (flag == '?' ? " is no option" : " needs a value"));
    if (flag == 'd')
      options.device = optarg;
    if (flag == 's')
      for (std::string_view size : split(optarg, ','))
        options.sizes.push_back(parseSize(size));
    if (flag == 'q')
      options.sizes.emplace_back(1500);
    if (flag == 'v')
      options.variants = combine(std::move(options.variants), optarg);
    if (flag == 'r') {
      options.rounds = int(parseInteger(optarg, 1, 1'000'000).value_or(0));
      if (options.rounds == 0)
        refuse("--rounds takes a number from 1 to 1000000", optarg);
    }
    options.peers &= flag != 'p';
    options.checks &= flag != 'u';
    options.spoil |= flag == 'x';
    options.json |= flag == 'j';
    options.help |= flag == 'h';
  }
  if (options.sizes.empty())
    options.sizes.emplace_back();
  options.chosen = choose({argv + optind, argv + argc});
  return options;
}
