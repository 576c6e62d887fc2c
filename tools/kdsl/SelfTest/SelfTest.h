// What the sections of `kdsl selftest` are written with.

#ifndef KDSL_TOOLS_KDSL_SELFTEST_SELFTEST_H
#define KDSL_TOOLS_KDSL_SELFTEST_SELFTEST_H

#include "kdsl/kdsl.h"

#include <functional>

namespace kdsl::tool::selftest {

/// Runs kernels, and compares their results with ones computed on the host.
/// Throws a Difference at the first that is wrong.
struct Case {
  std::string title;
  std::function<void(const Device &)> run;
};
using Cases = std::vector<Case>;

struct Difference : std::runtime_error {
  using runtime_error::runtime_error;
};

Cases languageCases();
Cases arithmeticCases();
Cases waveCases();
Cases atomicCases();
Cases orderingCases();
Cases workaroundCases();
Cases libraryCases();

/// Holds any value of any real type exactly.
using Number = long double;
using Numbers = std::vector<Number>;
using Formula = std::function<Number(int64_t index)>;

Numbers tabulate(int64_t count, const Formula &formula);
/// From `least` to `greatest`, and the same in each run.
Numbers randomIntegers(int64_t count, int64_t least, int64_t greatest,
                       unsigned seed = 0);
/// The nearest value of a float type, or the wrapped one of an integer type.
Number convert(ScalarKind kind, Number value);
AnyArray upload(const Device &device, ScalarKind kind, const Numbers &values);
/// A complex element gives two numbers.
Numbers download(const AnyArray &array);

/// Values may differ by `absolute` plus `relative` times the right one. NaN
/// equals NaN.
struct Tolerance {
  Number relative = 0, absolute = 0;
};
/// Throws a Difference about `what` unless each element is as `formula` says.
/// `explain` may add what an element was computed from.
void expectEach(const std::string &what, const AnyArray &array,
                const Formula &formula, Tolerance tolerance = {},
                const std::function<std::string(int64_t)> &explain = nullptr);
void expectValues(const std::string &what, const AnyArray &array,
                  const Numbers &values, Tolerance tolerance = {});
std::string toString(Number value);

/// `source` has `kdsl`, `math`, `wave`, `group`, `NamedTuple` and the types
/// imported.
Module compile(const std::string &source);

/// How much work fits the time: more where a GPU does it.
int64_t bySpeed(const Device &device, int64_t onHost, int64_t onGpu);

} // namespace kdsl::tool::selftest

#endif // KDSL_TOOLS_KDSL_SELFTEST_SELFTEST_H
