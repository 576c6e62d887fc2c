// What the execution tests share: the device, kernels from short sources, and
// arrays of any real type.

#ifndef KDSL_TEST_EXECUTION_HARNESS_H
#define KDSL_TEST_EXECUTION_HARNESS_H

#include "Numbers.h"

#include <gtest/gtest.h>
#include <source_location>

namespace kdsl::test {

using Where = std::source_location;

const Device &device();
/// The source tree, which holds the examples and the files that tests import.
const std::filesystem::path &root();
/// Whether KDSL_FULL_TESTS asks for the long sweeps.
bool runsFullTests();
bool isEmulated();
unsigned nativeWaveSize();

/// What the short decorators `@kernel` and `@device` stand for in a source.
struct Spelling {
  const char *name, *kernel, *device;
};
inline constexpr Spelling native{"native", "@kdsl.kernel", "@kdsl.device"};
inline constexpr Spelling hsa{"hsa", "@hsa.jit", "@hsa.jit(device=True)"};
inline void PrintTo(const Spelling &spelling, std::ostream *os) { // NOLINT
  *os << spelling.name;
}
inline bool isHsa(const Spelling &spelling) {
  return spelling.kernel == std::string_view(hsa.kernel);
}

/// A suite whose tests run once in each spelling.
#define KDSL_SUITE(Name, ...)                                                  \
  using Name = testing::TestWithParam<Spelling>;                               \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::Values(__VA_ARGS__),               \
                           testing::PrintToStringParamName())

/// Loads `source` after imports of the built-in modules and of all type names.
Module load(std::string_view source, const Spelling &spelling = native);
/// The only kernel of `source`.
Kernel compile(std::string_view source, const Spelling &spelling = native);
std::string replaceAll(std::string text, std::string_view from,
                       std::string_view to);

AnyArray upload(ScalarKind kind, const Numbers &values);
AnyArray filled(ScalarKind kind, Shape shape, Number value = 0);
/// The array 0, 1, 2, ... in C order.
AnyArray iota(ScalarKind kind, Shape shape);
/// The elements in C order.
Numbers download(const AnyArray &array);

/// What `run` fills its output with.
inline constexpr int64_t untouched = -777;
/// Launches a kernel whose one parameter is an int64 array, with an element for
/// each item, and gives that array.
AnyArray run(const Kernel &kernel, Dim3 grid, Dim3 block);
AnyArray run(std::string_view source, Dim3 grid, Dim3 block,
             const Spelling &spelling = native);

void expectValues(const AnyArray &array, const Numbers &expected,
                  Where where = Where::current());
/// `expected` gives the value for a position in C order.
void expectEach(const AnyArray &array,
                const std::function<Number(int64_t)> &expected,
                Where where = Where::current());
/// Expects `action` to throw an error of `kind` that mentions all of `words`.
void expectError(Error::Kind kind, std::initializer_list<std::string> words,
                 const std::function<void()> &action,
                 Where where = Where::current());
/// Expects `run` to find an error in the source.
void expectRefused(std::string_view source,
                   std::initializer_list<std::string> words,
                   Where where = Where::current());

} // namespace kdsl::test

#endif // KDSL_TEST_EXECUTION_HARNESS_H
