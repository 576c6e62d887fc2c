#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace kdsl {
#define GEN_PASS_DEF_BINDSHAREDBYTES
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

namespace {
struct BindSharedBytes
    : KernelPass<kdsl::impl::BindSharedBytesBase<BindSharedBytes>> {
  void runOnKernel() override {
    func::FuncOp kernel = getOperation();
    unsigned index = kernel.getNumArguments();
    kernel.walk([&](ir::SharedBytesOp op) {
      ImplicitLocOpBuilder b(op.getLoc(), op);
      if (index == kernel.getNumArguments())
        (void)kernel.insertArgument(index, b.getI32Type(), {}, kernel.getLoc());
      op.replaceAllUsesWith(
          arith::ExtUIOp::create(b, op.getType(), kernel.getArgument(index))
              .getResult());
      op.erase();
    });
  }
};
} // namespace
