#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Analysis/Uniformity.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace kdsl {
#define GEN_PASS_DEF_LOWERGRIDBARRIERS
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

using Predicate = arith::CmpIPredicate;

/// The fields of the word, from its lowest bit: the items that wait, those that
/// have ended, and how many barriers have opened.
static constexpr unsigned countBits = 24, goneShift = countBits,
                          generationShift = 2 * countBits;

/// Items that pass by an `if` at the kernel's end have nothing left to do. They
/// end first, for they cannot while the rest of their wave waits inside it.
static void endIdleItemsFirst(Block &block) {
  auto branch = dyn_cast_or_null<scf::IfOp>(block.back().getPrevNode());
  auto isFound = [](ir::GridBarrierOp) { return WalkResult::interrupt(); };
  if (!branch || !branch->walk(isFound).wasInterrupted() ||
      (branch.elseBlock() && !branch.elseBlock()->without_terminator().empty()))
    return;
  ImplicitLocOpBuilder b(branch.getLoc(), branch);
  Value isIdle = arith::XOrIOp::create(b, branch.getCondition(),
                                       arith::ConstantIntOp::create(b, 1, 1));
  b.setInsertionPointToStart(scf::IfOp::create(b, isIdle).thenBlock());
  ir::ExitOp::create(b);
  endIdleItemsFirst(*branch.thenBlock());
}

namespace {
class GridCounter {
public:
  GridCounter(Operation *op, Value word, bool groupsStayWhole)
      : b(op->getLoc(), op), word(word), groupsStayWhole(groupsStayWhole) {}

  /// On the CPU, a group's waves take turns at barriers. So all of them must
  /// have been counted before any waits.
  void meet() {
    ir::BarrierOp::create(b);
    Value acts = isLeader(), count = countItems();
    auto arrival = scf::IfOp::create(
        b, acts,
        [&](OpBuilder &, Location) { scf::YieldOp::create(b, add(count)); },
        [&](OpBuilder &, Location) { scf::YieldOp::create(b, constant(0)); });
    if (!groupsStayWhole)
      ir::BarrierOp::create(b);
    doIf(acts, [&] { waitForOpening(arrival.getResult(0)); });
    ir::BarrierOp::create(b);
  }

  void leave() {
    if (groupsStayWhole)
      ir::BarrierOp::create(b);
    Value acts = isLeader(), count = countItems();
    doIf(acts,
         [&] { add(arith::ShLIOp::create(b, count, constant(goneShift))); });
  }

private:
  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 64);
  }
  Value equal(Value x, Value y) {
    return arith::CmpIOp::create(b, Predicate::eq, x, y);
  }

  Value getField(Value state, unsigned shift) {
    Value shifted = arith::ShRUIOp::create(b, state, constant(shift));
    return arith::AndIOp::create(b, shifted, constant((1 << countBits) - 1));
  }

  void doIf(Value condition, function_ref<void()> action) {
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToStart(scf::IfOp::create(b, condition).thenBlock());
    action();
  }

  template <typename SizeOp>
  Value getVolume() {
    Value product = SizeOp::create(b, ir::Dimension::X);
    for (ir::Dimension dimension : {ir::Dimension::Y, ir::Dimension::Z})
      product = arith::MulIOp::create(b, product, SizeOp::create(b, dimension));
    return product;
  }

  Value getActiveLanes() {
    Value always = arith::ConstantIntOp::create(b, 1, 1);
    return ir::BallotOp::create(b, always);
  }

  Value isLeader() {
    Value lane = ir::LaneIdOp::create(b);
    if (!groupsStayWhole)
      return equal(lane,
                   math::CountTrailingZerosOp::create(b, getActiveLanes()));
    Value place = arith::OrIOp::create(b, lane, ir::WaveIdOp::create(b));
    return equal(place, constant(0));
  }

  /// Those for whom the leader acts. Its release must cover their accesses.
  Value countItems() {
    if (groupsStayWhole)
      return getVolume<ir::LocalSizeOp>();
    ir::WaveBarrierOp::create(b);
    return math::CtPopOp::create(b, getActiveLanes());
  }

  Value addToWord(Value amount) {
    return ir::AtomicUpdateOp::create(b, word, ir::AtomicKind::Add, amount,
                                      ir::Order::AcqRel, ir::Scope::Device);
  }

  /// Gives the old word. If no item is missing any more, opens the barrier.
  Value add(Value amount) {
    Value old = addToWord(amount);
    Value state = arith::AddIOp::create(b, old, amount);
    Value waiting = getField(state, 0);
    Value counted =
        arith::AddIOp::create(b, waiting, getField(state, goneShift));
    doIf(equal(counted, getVolume<ir::GlobalSizeOp>()), [&] {
      addToWord(arith::SubIOp::create(
          b, constant(int64_t(1) << generationShift), waiting));
    });
    return old;
  }

  void waitForOpening(Value old) {
    Value generation = getField(old, generationShift);
    auto test = [&](OpBuilder &, Location, ValueRange) {
      Value state = ir::AtomicLoadOp::create(
          b, b.getI64Type(), word, ir::Order::Relaxed, ir::Scope::Device);
      scf::ConditionOp::create(
          b, equal(getField(state, generationShift), generation), ValueRange());
    };
    scf::WhileOp::create(
        b, TypeRange(), ValueRange(), test,
        [&](OpBuilder &, Location, ValueRange) { scf::YieldOp::create(b); });
    ir::FenceOp::create(b, ir::Scope::Device);
  }

  ImplicitLocOpBuilder b;
  Value word;
  bool groupsStayWhole;
};

struct LowerGridBarriers
    : KernelPass<kdsl::impl::LowerGridBarriersBase<LowerGridBarriers>> {
  bool refuses(Operation *op) const override {
    return isa<ir::ExitOpInterface>(op) && !isa<ir::ExitOp>(op);
  }

  void runOnKernel() override {
    func::FuncOp kernel = getOperation();
    SmallVector<Operation *> barriers, ends;
    kernel.walk([&](ir::GridBarrierOp op) { barriers.push_back(op); });
    if (barriers.empty())
      return;
    endIdleItemsFirst(kernel.front());
    kernel.walk([&](ir::ExitOp op) { ends.push_back(op); });
    UniformityAnalysis uniformity(kernel);
    bool groupsStayWhole =
        ends.empty() && llvm::all_of(barriers, [&](Operation *op) {
          return uniformity.ofControl(*op->getParentRegion()) ==
                 Uniformity::Group;
        });
    ends.push_back(kernel.front().getTerminator());

    unsigned index = kernel.getNumArguments();
    (void)kernel.insertArgument(
        index, ir::PointerType::get(&getContext(), ir::Space::Global), {},
        kernel.getLoc());
    Value word = kernel.getArgument(index);
    for (Operation *end : ends)
      GridCounter(end, word, groupsStayWhole).leave();
    for (Operation *barrier : barriers) {
      GridCounter(barrier, word, groupsStayWhole).meet();
      barrier->erase();
    }
  }
};
} // namespace
