#ifndef KDSL_PLAN_SHAREDMODULE_H
#define KDSL_PLAN_SHAREDMODULE_H

#include "kdsl/JIT/Module.h"

#include <atomic>
#include <map>
#include <mutex>

namespace kdsl::planning {

/// An empty module, for the kernels that need only the library.
///
/// A module keeps all that it has compiled, and a program can ask for ever new
/// kernels and types. So a full module makes way for another, and lasts only as
/// long as the plans that use it.
class SharedModule {
public:
  static SharedModule &get();

  Module current();
  Kernel kernelOf(const Constant &constant);
  /// Tells that `kernel`, of whichever module, will be compiled for `types`.
  void countUse(const Kernel &kernel, const std::vector<Type> &types);

  /// How many modules have been full.
  uint64_t generation() const { return replaced; }

private:
  static constexpr size_t capacity = 512;

  std::mutex mutex;
  Module module = Module::fromString("");
  /// The types of each kernel, which is known by the address of its name.
  std::map<const std::string *, std::vector<std::vector<Type>>> uses;
  /// How many lists of types there are, counting at least one for each kernel.
  size_t size = 0;
  std::atomic<uint64_t> replaced = 0;
};

} // namespace kdsl::planning

#endif // KDSL_PLAN_SHAREDMODULE_H
