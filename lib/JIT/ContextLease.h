#ifndef KDSL_JIT_CONTEXTLEASE_H
#define KDSL_JIT_CONTEXTLEASE_H

#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/Operation.h"

namespace kdsl::jit {

/// An MLIR context for one compilation. Loading its dialects takes a tenth of a
/// small one, so the process keeps one spare. A context never frees what it has
/// interned, so none serves long.
class ContextLease {
public:
  ContextLease();
  ContextLease(const ContextLease &) = delete;
  ~ContextLease();

  mlir::MLIRContext &context() { return *held.context; }
  /// Says that the context made `module`, and may serve again if it has not
  /// grown too much. Without this call it ends with the lease.
  void charge(mlir::Operation *module);
  void charge(size_t operations);

private:
  struct Held {
    std::unique_ptr<mlir::MLIRContext> context;
    size_t operations = 0;
  };
  static Held exchangeSpare(Held next);

  Held held;
  bool isReusable = false;
  int exceptions = std::uncaught_exceptions();
};

} // namespace kdsl::jit

#endif // KDSL_JIT_CONTEXTLEASE_H
