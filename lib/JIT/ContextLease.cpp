#include "ContextLease.h"

#include "kdsl/Target/Compile.h"

#include <mutex>

using namespace kdsl::jit;

/// A context is retired after this many ops, which intern less than 1 MB.
static constexpr size_t maxOperations = 4000;

ContextLease::Held ContextLease::exchangeSpare(Held next) {
  static std::mutex mutex;
  // Never destroyed: at exit, MLIR's own globals may have gone first.
  static Held *const spare = new Held;
  std::scoped_lock lock(mutex);
  return std::exchange(*spare, std::move(next));
}

ContextLease::ContextLease() : held(exchangeSpare({})) {
  if (held.context)
    return;
  mlir::DialectRegistry registry;
  target::registerDialects(registry);
  held.context = std::make_unique<mlir::MLIRContext>(
      registry, mlir::MLIRContext::Threading::DISABLED);
  held.context->printOpOnDiagnostic(false);
}

ContextLease::~ContextLease() {
  // An exception may have left it half way through a change.
  if (isReusable && std::uncaught_exceptions() == exceptions)
    exchangeSpare(std::move(held));
}

void ContextLease::charge(mlir::Operation *module) {
  size_t operations = 0;
  module->walk([&](mlir::Operation *) { ++operations; });
  charge(operations);
}

void ContextLease::charge(size_t operations) {
  held.operations += operations;
  isReusable = held.operations <= maxOperations;
}
