#include "kdsl/Runtime/ABI/Internal/Ptx.h"

#include "kdsl/Runtime/Support/Failure.h"

#include <charconv>

using namespace kdsl;
using namespace kdsl::rt;

std::string TensorMap::str() const {
  auto spell = [](Value value) {
    return concat(value.isParameter ? "p" : "", value.number);
  };
  return concat("base p", base, ", length ", spell(length), ", lines ",
                spell(lines), ", pitch ", spell(pitch), ", element ",
                elementBytes, ", box ", boxLength, " x ", boxLines);
}

/// Every number in `line`, whose words have no digits.
static std::vector<TensorMap::Value> listValues(std::string_view line) {
  std::vector<TensorMap::Value> values;
  for (const char *next = line.begin() + 1; next < line.end(); ++next) {
    TensorMap::Value value{.isParameter = next[-1] == 'p'};
    auto [end, error] = std::from_chars(next, line.end(), value.number);
    if (error != std::errc())
      continue;
    values.push_back(value);
    next = end - 1;
  }
  return values;
}

PtxPreamble PtxPreamble::parse(std::string_view ptx) {
  PtxPreamble preamble;
  while (ptx.starts_with("// ")) {
    std::string_view line = ptx.substr(0, ptx.find('\n'));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    std::vector<TensorMap::Value> values = listValues(line);
    if (line.starts_with(parametersLine))
      for (TensorMap::Value value : values)
        preamble.parameterBytes.push_back(value.number);
    values.resize(7);
    auto number = [&](size_t i) { return unsigned(values[i].number); };
    if (line.starts_with(sharedLine))
      preamble.dynamicSharedBytes = number(0);
    else if (line.starts_with(copierLine))
      preamble.copierThreads = number(0);
    else if (line.starts_with(mapLine))
      preamble.tensorMaps.push_back({number(0), values[1], values[2], values[3],
                                     number(4), number(5), number(6)});
  }
  return preamble;
}
