// Kernels that LLVM gets wrong, but for our workarounds.

#ifndef KDSL_TOOLS_KDSL_SELFTEST_WORKAROUNDS_H
#define KDSL_TOOLS_KDSL_SELFTEST_WORKAROUNDS_H

#include "SelfTest.h"

namespace kdsl::tool::selftest {

struct Reproducer {
  /// As lib/Target/Workarounds/Workarounds.cpp names it. Where either of two
  /// is enough, both, with a comma between them.
  std::string workaround;
  std::string title;
  /// A chip that shows the fault.
  std::string chip;
  /// In the body, `i` is the global id. The last parameter is the output, which
  /// starts as zeros.
  std::string parameters, body;
  /// One for each of the other parameters.
  std::vector<Numbers> inputs;
  /// What Python's own integers and floats give.
  Numbers expected;
  /// How many items the one group has.
  int64_t items = 1;

  Kernel compile() const;
  /// Throws a Difference if the result is wrong.
  void run(const Device &device) const;
};

std::vector<Reproducer> reproducers();

} // namespace kdsl::tool::selftest

#endif // KDSL_TOOLS_KDSL_SELFTEST_WORKAROUNDS_H
