#include "SharedModule.h"

#include <algorithm>
#include <utility>

using namespace kdsl;
using namespace kdsl::planning;

SharedModule &SharedModule::get() {
  // Never destroyed: by then, the drivers that hold its kernels may be gone.
  static auto *shared = new SharedModule;
  return *shared;
}

Module SharedModule::current() {
  // Destroyed after the unlock, since unloading kernels waits for the device.
  std::optional<Module> full;
  std::scoped_lock lock(mutex);
  if (size >= capacity) {
    full = std::exchange(module, Module::fromString(""));
    uses.clear();
    size = 0;
    ++replaced;
  }
  return module;
}

Kernel SharedModule::kernelOf(const Constant &constant) {
  Module used = current();
  Kernel kernel = used.kernelOf(constant);
  std::scoped_lock lock(mutex);
  if (used == module)
    size += uses.try_emplace(&kernel.name()).second;
  return kernel;
}

void SharedModule::countUse(const Kernel &kernel,
                            const std::vector<Type> &types) {
  std::scoped_lock lock(mutex);
  auto found = uses.find(&kernel.name());
  if (found == uses.end() || std::ranges::count(found->second, types))
    return;
  size += !found->second.empty();
  found->second.push_back(types);
}
