#include "CheckMatrices.h"
#include "MatrixLowering.h"
#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/Messages.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace kdsl {
#define GEN_PASS_DEF_LOWERMATRICES
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

namespace {
struct LowerMatrices
    : KernelPass<kdsl::impl::LowerMatricesBase<LowerMatrices>> {
  using KernelPass::KernelPass;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<ir::KdslDialect, LLVM::LLVMDialect>();
  }

  bool takesMatrices() const override { return true; }

  bool refuses(Operation *op) const override {
    return carriesMatrices(op) &&
           !isa<scf::IfOp, scf::WhileOp, scf::YieldOp, scf::ConditionOp>(op);
  }

  void runOnKernel() override {
    func::FuncOp kernel = getOperation();
    if (!kernel
             .walk([](Operation *op) {
               return ir::isMatrixOp(op) ? WalkResult::interrupt()
                                         : WalkResult::advance();
             })
             .wasInterrupted())
      return markAllAnalysesPreserved();
    std::optional<Chip> known = Chip::find(chip.getValue());
    if (!known || !ir::canHoldMatrices(ir::getGroupSize(kernel))) {
      ir::report(kernel.getLoc(), ir::diag::unsupportedIR)
          << getArgument() << " needs a known chip, and a '"
          << ir::groupSizeName << "' that is a power of two from 64 on";
      return signalPassFailure();
    }
    if (failed(checkMatrices(kernel)))
      return signalPassFailure();

    Machine machine{*known, llvm::Log2_32(ir::getWaveSize(kernel)),
                    llvm::Log2_32(ir::getGroupSize(kernel)),
                    !checksBounds && staysWhole(kernel)};
    if (machine.isHopper())
      prepareForHopper(kernel);
    OwningOpRef<func::FuncOp> original = kernel.clone();
    MatrixLowering(kernel, machine, /*savesMemory=*/false).run(maxSharedBytes);
    if (getSharedBytes(kernel) <= maxSharedBytes)
      return;
    kernel.getBody().takeBody(original->getBody());
    kernel->removeAttr(ir::tensorMapsName);
    machine.staysWhole = false;
    MatrixLowering(kernel, machine, /*savesMemory=*/true).run(maxSharedBytes);
  }
};
} // namespace
