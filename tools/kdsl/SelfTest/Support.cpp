// What the cases share: compiling, moving numbers to and from the device, and
// comparing them.

#include "SelfTest.h"

#include <cmath>
#include <cstring>
#include <random>
#include <sstream>

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;

Module selftest::compile(const std::string &source) {
  return Module::fromString(R"(import kdsl, math, wave, group
from typing import NamedTuple
from kdsl import int8, int16, int32, int64, uint8, uint16, uint32, uint64
from kdsl import float16, bfloat16, float32, float64, complex64, complex128
)" + source,
                            {}, "<selftest>");
}

Numbers selftest::tabulate(int64_t count, const Formula &formula) {
  Numbers values(count);
  for (int64_t i = 0; i < count; ++i)
    values[i] = formula(i);
  return values;
}

Numbers selftest::randomIntegers(int64_t count, int64_t least, int64_t greatest,
                                 unsigned seed) {
  std::mt19937_64 engine(seed);
  std::uniform_int_distribution<int64_t> distribution(least, greatest);
  return tabulate(count, [&](int64_t) { return distribution(engine); });
}

template <typename T>
static T narrow(Number value) {
  if constexpr (std::integral<T>)
    return T(__int128(value));
  else if constexpr (std::same_as<T, float>)
    return float(value);
  else
    return T(double(value));
}

/// Calls `visit` with a zero of the type, or of the parts of a complex one.
template <typename Visit>
static auto visitPart(ScalarKind kind, Visit visit) {
  return visitScalarKind(kind, [&](auto zero) {
    if constexpr (requires { zero.real(); })
      return visit(zero.real());
    else
      return visit(zero);
  });
}

Number selftest::convert(ScalarKind kind, Number value) {
  return visitPart(kind,
                   [&]<typename T>(T) { return Number(narrow<T>(value)); });
}

AnyArray selftest::upload(const Device &device, ScalarKind kind,
                          const Numbers &values) {
  std::vector<std::byte> bytes;
  visitPart(kind, [&]<typename T>(T) {
    bytes.resize(values.size() * sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) {
      T element = narrow<T>(values[i]);
      std::memcpy(&bytes[i * sizeof(T)], &element, sizeof(T));
    }
  });
  AnyArray array = device.empty(kind, bytes.size() / sizeOf(kind));
  array.writeBytes(bytes);
  return array;
}

Numbers selftest::download(const AnyArray &array) {
  std::vector<std::byte> bytes(array.size() * array.element().size());
  array.readBytes(bytes);
  return visitPart(array.element().scalar(), [&]<typename T>(T element) {
    return tabulate(bytes.size() / sizeof(T), [&](int64_t i) {
      std::memcpy(&element, &bytes[i * sizeof(T)], sizeof(T));
      return Number(element);
    });
  });
}

std::string selftest::toString(Number value) {
  std::ostringstream text;
  // All the digits of a 64-bit integer, and enough to tell any floats apart.
  text.precision(value == std::trunc(value) ? 20 : 17);
  text << value;
  return text.str();
}

static bool agrees(Number found, Number right, Tolerance tolerance) {
  if (!std::isfinite(right))
    return std::isnan(right) ? std::isnan(found) : found == right;
  return std::abs(found - right) <=
         tolerance.absolute + tolerance.relative * std::abs(right);
}

void selftest::expectEach(const std::string &what, const AnyArray &array,
                          const Formula &formula, Tolerance tolerance,
                          const std::function<std::string(int64_t)> &explain) {
  Numbers found = download(array);
  std::string first;
  int64_t wrong = 0;
  for (size_t i = 0; i < found.size(); ++i)
    if (Number right = formula(i);
        !agrees(found[i], right, tolerance) && wrong++ == 0)
      first = "element " + std::to_string(i) + " is " + toString(found[i]) +
              ", not " + toString(right) + (explain ? ", " + explain(i) : "");
  if (wrong)
    throw Difference(what + ": " + first + "; " + std::to_string(wrong) +
                     " of " + std::to_string(found.size()) + " differ");
}

void selftest::expectValues(const std::string &what, const AnyArray &array,
                            const Numbers &values, Tolerance tolerance) {
  int64_t count = array.size() * (isComplex(array.element().scalar()) ? 2 : 1);
  if (count != std::ssize(values))
    throw Difference(what + " has " + std::to_string(count) + " numbers, not " +
                     std::to_string(values.size()));
  expectEach(what, array, [&](int64_t i) { return values[i]; }, tolerance);
}
