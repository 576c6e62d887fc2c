// Which atomics on AMD's global memory may be one instruction.
//
// Atomics on fine-grained memory bypass the L2 cache and may cross PCIe, which
// has only add, swap and compare-and-swap. So LLVM makes a loop of most others,
// unless it is told that the memory is coarse-grained, as that of hipMalloc is.
// Like HIP C++, we tell it so. At system scope, which is for sharing with the
// host and with other cards, we promise nothing.

#include "AtomicsToROCDL.h"

#include "kdsl/Conversion/KdslToLLVM.h"

#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace kdsl;
using LLVM::AtomicOrdering;

/// From this size up, an addend makes subnormal numbers irrelevant. One in
/// memory is less than half its last place, and a sum is 0 or at least 2^-125.
static constexpr float smallestSafeAddend = 0x1p-101F;

/// Emits a compare-and-swap loop that does what `add` does, and goes on to
/// `done` with the old value.
static void emitAdditionLoop(ImplicitLocOpBuilder &b, LLVM::AtomicRMWOp add,
                             Block *done) {
  Type word = b.getI32Type();
  StringRef scope = *add.getSyncscope();
  AtomicOrdering order = add.getOrdering();
  auto first = LLVM::LoadOp::create(b, word, add.getPtr(), 4);
  first.setOrdering(AtomicOrdering::monotonic);
  first.setSyncscope(scope);
  Block *loop = b.createBlock(done, word, b.getLoc());
  b.setInsertionPointAfter(first);
  LLVM::BrOp::create(b, ValueRange(first), loop);

  b.setInsertionPointToStart(loop);
  Value expected = loop->getArgument(0);
  Value old = castBits(b, expected, add.getType());
  Value sum = castBits(b, LLVM::FAddOp::create(b, old, add.getVal()), word);
  if (order == AtomicOrdering::monotonic) {
    // Adding 0 is common, and would otherwise retry until the others are done.
    Value same =
        LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, sum, expected);
    Block *swap = loop->splitBlock(loop->end());
    LLVM::CondBrOp::create(b, same, done, old, swap, ValueRange());
    b.setInsertionPointToStart(swap);
  }
  Value pair =
      LLVM::AtomicCmpXchgOp::create(b, add.getPtr(), expected, sum, order,
                                    AtomicOrdering::monotonic, scope, 4);
  Value seen = LLVM::ExtractValueOp::create(b, pair, ArrayRef<int64_t>{0});
  Value swapped = LLVM::ExtractValueOp::create(b, pair, ArrayRef<int64_t>{1});
  LLVM::CondBrOp::create(b, swapped, done, old, loop, seen);
}

/// The hardware's float32 addition flushes subnormal numbers to zero. So `add`
/// keeps only the addends for which that makes no difference.
static void keepSubnormals(LLVM::AtomicRMWOp add) {
  Block *before = add->getBlock();
  Block *hardware = before->splitBlock(add);
  Block *done = hardware->splitBlock(add->getNextNode());
  add.replaceAllUsesWith(done->addArgument(add.getType(), add.getLoc()));
  ImplicitLocOpBuilder b(add.getLoc(), add.getContext());
  b.setInsertionPointAfter(add);
  LLVM::BrOp::create(b, ValueRange(add), done);

  Block *software = b.createBlock(done);
  emitAdditionLoop(b, add, done);

  b.setInsertionPointToEnd(before);
  Value isTiny = LLVM::FCmpOp::create(
      b, LLVM::FCmpPredicate::olt, LLVM::FAbsOp::create(b, add.getVal()),
      LLVM::ConstantOp::create(b, b.getF32FloatAttr(smallestSafeAddend)));
  LLVM::CondBrOp::create(b, isTiny, software, hardware);
}

void kdsl::allowHardwareAtomics(Operation *root, const Chip &chip) {
  SmallVector<LLVM::AtomicRMWOp> updates;
  root->walk([&](LLVM::AtomicRMWOp op) {
    if (op.getSyncscope() && op.getPtr().getType().getAddressSpace() ==
                                 ROCDL::ROCDLDialect::kGlobalMemoryAddressSpace)
      updates.push_back(op);
  });
  auto *rocdl = root->getContext()->getLoadedDialect<ROCDL::ROCDLDialect>();
  auto yes = UnitAttr::get(root->getContext());
  for (LLVM::AtomicRMWOp op : updates) {
    rocdl->getNoFineGrainedMemoryAttrHelper().setAttr(op, yes);
    if (op.getBinOp() == LLVM::AtomicBinOp::fadd && op.getType().isF32() &&
        chip.has(Chip::FlushingAtomicAdd)) {
      rocdl->getIgnoreDenormalModeAttrHelper().setAttr(op, yes);
      keepSubnormals(op);
    }
  }
}
