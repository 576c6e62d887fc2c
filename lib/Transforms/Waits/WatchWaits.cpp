#include "LoopSlice.h"
#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Analysis/Uniformity.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace kdsl {
#define GEN_PASS_DEF_WATCHWAITS
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

using Predicate = arith::CmpIPredicate;

static bool writes(Operation *op) {
  return llvm::any_of(ir::getAccesses(op), std::mem_fn(&ir::Access::writes));
}

static bool mayWait(const LoopSlice &slice) {
  bool waits = false;
  for (Operation *read : slice.getReads()) {
    Value address = ir::getAccesses(read).front().address->get();
    auto atomic = dyn_cast<ir::OrderedOpInterface>(read);
    if (atomic && atomic.getScope() == ir::Scope::System)
      return false;
    waits |= atomic || (!isLocalPointer(address) && slice.isInvariant(address));
  }
  return waits;
}

/// The values of a variable at the start of a turn and at its end.
using Change = std::pair<Value, Value>;

/// Nothing if the loop counts, or if its body cannot see a variable's old
/// value.
static std::optional<SmallVector<Change>> findChanges(scf::WhileOp loop,
                                                      const LoopSlice &slice) {
  SmallVector<Change> changes;
  OperandRange passed = loop.getConditionOp().getArgs();
  for (auto [variable, next] : llvm::zip_equal(
           loop.getBeforeArguments(), loop.getYieldOp().getOperands())) {
    if (!slice.contains(variable))
      continue;
    auto place = llvm::find(passed, variable);
    if (place == passed.end())
      return std::nullopt;
    Value old = loop.getAfterArguments()[place - passed.begin()];
    Operation *step = next.getDefiningOp();
    if (isa_and_present<arith::AddIOp, arith::SubIOp>(step) &&
        step->getOperand(0) == old &&
        matchPattern(step->getOperand(1), m_NonZero()))
      return std::nullopt;
    if (old != next)
      changes.emplace_back(old, next);
  }
  return changes;
}

namespace {
class ProgressBuilder : public ImplicitLocOpBuilder {
public:
  explicit ProgressBuilder(Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  Value always() { return arith::ConstantIntOp::create(*this, 1, 1); }

  Value compare(Predicate predicate, Value a, Value b) {
    Value left = getBits(a), right = getBits(b);
    return arith::CmpIOp::create(*this, predicate, left, right);
  }

  /// Whether `op`, which has just run, may have changed memory.
  Value hasChanged(Operation *op) {
    if (auto cas = dyn_cast<ir::AtomicCasOp>(op)) {
      Value stored = compare(Predicate::eq, cas, cas.getExpected());
      return arith::AndIOp::create(*this, stored,
                                   compare(Predicate::ne, cas, cas.getValue()));
    }
    auto update = dyn_cast<ir::AtomicUpdateOp>(op);
    if (!update)
      return always();
    Value value = update.getValue();
    using enum ir::AtomicKind;
    if (llvm::is_contained({Add, Sub, Xor}, update.getKind()))
      return compare(
          Predicate::ne, value,
          arith::ConstantOp::create(*this, getZeroAttr(value.getType())));
    if (update.getKind() == Or)
      value = arith::OrIOp::create(*this, value, update);
    else if (update.getKind() == And)
      value = arith::AndIOp::create(*this, value, update);
    return compare(Predicate::ne, value, update);
  }

private:
  Value getBits(Value value) {
    mlir::Type type = value.getType();
    if (isa<ir::PointerType>(type))
      return ir::AddressOp::create(*this, value);
    return createOrFold<arith::BitcastOp>(
        getIntegerType(type.getIntOrFloatBitWidth()), value);
  }
};

struct WatchWaits : KernelPass<kdsl::impl::WatchWaitsBase<WatchWaits>> {
  void runOnKernel() override {
    DenseSet<Operation *> watched;
    getOperation().walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) {
      LoopSlice slice(loop);
      if (!mayWait(slice))
        return;
      SmallVector<Operation *> stores;
      loop.walk([&](Operation *op) {
        if (writes(op))
          slice.add(stores.emplace_back(op));
      });
      std::optional<SmallVector<Change>> changes = findChanges(loop, slice);
      if (!changes)
        return;
      watchTurns(loop, *changes);
      Operation *outer = loop;
      while (outer && !watched.contains(outer))
        outer = outer->getParentOp();
      if (!outer)
        watchMemory(loop, stores);
      watched.insert(loop);
    });
  }

  static void watchTurns(scf::WhileOp loop, ArrayRef<Change> changes) {
    ProgressBuilder b(loop.getYieldOp());
    b.setLoc(loop.getLoc());
    for (auto [old, next] : changes)
      ir::ProgressOp::create(b, b.compare(Predicate::ne, old, next));
    ir::IdleOp::create(b, /*site=*/0);
  }

  /// Stores before the loop are not watched, so coming to it is progress.
  static void watchMemory(scf::WhileOp loop, ArrayRef<Operation *> stores) {
    ProgressBuilder b(loop);
    ir::ProgressOp::create(b, b.always());
    for (Operation *store : stores) {
      b.setInsertionPointAfter(store);
      ir::ProgressOp::create(b, b.hasChanged(store));
    }
  }
};
} // namespace
