#include "LoopSlice.h"
#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace kdsl {
#define GEN_PASS_DEF_UNBLOCKLOCKS
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

/// The pointer from which `address` was made by indexing.
static Value getArray(Value address) {
  while (auto view = address.getDefiningOp<ViewLikeOpInterface>())
    address = view.getViewSource();
  return address;
}

/// Whether the source computes both values in the same way.
static bool isSpelledAlike(Value a, Value b, unsigned depth = 0) {
  constexpr unsigned maxDepth = 8;
  Operation *one = a.getDefiningOp(), *other = b.getDefiningOp();
  auto areAlike = [&](Value x, Value y) {
    return isSpelledAlike(x, y, depth + 1);
  };
  return a == b ||
         (one && other && depth < maxDepth &&
          one->getName() == other->getName() && !one->getNumRegions() &&
          (isPure(one) || isa<ir::LoadOp>(one)) &&
          (isa<ir::ElementOp>(one) ||
           one->getAttrDictionary() == other->getAttrDictionary()) &&
          llvm::equal(one->getOperands(), other->getOperands(), areAlike));
}

static bool holds(Operation *root, function_ref<bool(Operation *)> predicate) {
  auto visit = [&](Operation *op) {
    return predicate(op) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

/// Whether the meaning of `op` depends on which items run it together.
static bool needsCompany(Operation *op) {
  return ir::isMatrixOp(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<ir::MatrixType>) ||
         (isa<ir::ConvergentOpInterface>(op) && !isa<ir::LockStepOp>(op));
}

/// The atomics that `loop` repeats unchanged, until their results let it end.
static SmallVector<Operation *> findAwaited(scf::WhileOp loop) {
  LoopSlice slice(loop);
  return llvm::filter_to_vector(slice.getReads(), [&](Operation *read) {
    return isa<ir::OrderedOpInterface>(read) &&
           llvm::all_of(read->getOperands(), [&](Value operand) {
             return slice.isInvariant(operand);
           });
  });
}

/// Whether `op` may be what `atomic` waits for. A look-back waits by loading,
/// and then writes another cell of the same array, which releases nothing.
static bool releases(Operation *op, Operation *atomic) {
  Value cell = ir::getAccesses(atomic).front().address->get();
  return llvm::any_of(ir::getAccesses(op), [&](const ir::Access &access) {
    Value address = access.address->get();
    return access.writes && (isa<ir::AtomicLoadOp>(atomic)
                                 ? isSpelledAlike(address, cell)
                                 : getArray(address) == getArray(cell));
  });
}

namespace {
/// A loop that takes a lock, and the writes that release it.
struct Lock {
  scf::WhileOp loop;
  SmallVector<Operation *> releases = {};
};

/// Turns `loop; section` into this, where `section` ends with the last release:
///
///   waits = true
///   do
///     if waits: waits = the loop's test; if not waits: section
///     if no lane waits: break
///     if waits: the loop's body
class LockRewriter {
public:
  explicit LockRewriter(const Lock &lock)
      : loop(lock.loop), b(loop.getLoc(), loop) {
    gatherSection(lock.releases);
  }

  void run();

private:
  void gatherSection(ArrayRef<Operation *> releases);
  SmallVector<Value> getPlaceholders(TypeRange types);
  /// `if condition`, whose other arm yields `otherwise`. Moves the builder in.
  scf::IfOp enterIf(Value condition, ValueRange otherwise);
  /// Moves the ops of `block` to the builder, and gives its terminator's
  /// operands.
  SmallVector<Value> takeOps(Block &block, ValueRange arguments);
  void emitTest(ValueRange state);
  void emitBody(ValueRange state);

  scf::WhileOp loop;
  ImplicitLocOpBuilder b;
  SmallVector<Operation *> section;
  /// What the loop and the section define for the code after them.
  SmallVector<Value> outputs;
  /// Of what the old loop's test passes on.
  SmallVector<Value> nothingPassed;
};
} // namespace

void LockRewriter::gatherSection(ArrayRef<Operation *> releases) {
  Operation *last = loop;
  for (Operation *release : releases)
    if (Operation *holder = loop->getBlock()->findAncestorOpInBlock(*release);
        last->isBeforeInBlock(holder))
      last = holder;

  // What is computed before the loop stays as uniform as it was.
  auto isEarlier = [&](Value value) {
    Operation *source = value.getDefiningOp();
    return !source || source->getBlock() != loop->getBlock() ||
           source->isBeforeInBlock(loop);
  };
  for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
           std::next(loop->getIterator()), std::next(last->getIterator())))) {
    if (!op.getNumRegions() && isPure(&op) &&
        llvm::all_of(op.getOperands(), isEarlier))
      op.moveBefore(loop);
    else
      section.push_back(&op);
  }

  auto isLater = [&](Operation *user) {
    return last->isBeforeInBlock(
        loop->getBlock()->findAncestorOpInBlock(*user));
  };
  for (Operation &op :
       llvm::make_range(loop->getIterator(), std::next(last->getIterator())))
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUsers(), isLater))
        outputs.push_back(result);
}

/// Any array of its space stands in for a pointer.
SmallVector<Value> LockRewriter::getPlaceholders(TypeRange types) {
  Block &entry = loop->getParentOfType<func::FuncOp>().front();
  SmallVector<Value> arrays(entry.getArguments());
  for (Operation &op : entry)
    if (isa<ir::SharedArrayOp, ir::LocalArrayOp>(op))
      arrays.push_back(op.getResult(0));
  return llvm::map_to_vector(types, [&](mlir::Type type) -> Value {
    if (!isa<ir::PointerType>(type))
      return arith::ConstantOp::create(b, b.getZeroAttr(type));
    return *llvm::find_if(arrays,
                          [&](Value array) { return array.getType() == type; });
  });
}

scf::IfOp LockRewriter::enterIf(Value condition, ValueRange otherwise) {
  auto branch = scf::IfOp::create(b, otherwise.getTypes(), condition,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, otherwise);
  b.setInsertionPointToStart(branch.thenBlock());
  return branch;
}

SmallVector<Value> LockRewriter::takeOps(Block &block, ValueRange arguments) {
  for (auto [old, value] : llvm::zip_equal(block.getArguments(), arguments))
    old.replaceAllUsesWith(value);
  SmallVector<Value> given(block.getTerminator()->getOperands());
  block.getTerminator()->erase();
  Block *to = b.getInsertionBlock();
  to->getOperations().splice(to->end(), block.getOperations());
  return given;
}

static SmallVector<Value> join(ValueRange a, ValueRange b, ValueRange c = {}) {
  return llvm::to_vector(llvm::concat<Value>(a, b, c));
}

/// `state` has whether the lane waits, the outputs, and the old loop's values.
/// The body gets it too, followed by what the old test passes on.
void LockRewriter::emitTest(ValueRange state) {
  ValueRange known = state.slice(1, outputs.size()),
             carried = state.drop_front(1 + outputs.size());
  scf::IfOp tested = enterIf(state[0], join(state[0], known, nothingPassed));
  SmallVector<Value> test = takeOps(*loop.getBeforeBody(), carried);
  ValueRange passed = ValueRange(test).drop_front();

  Value hasLock =
      arith::XOrIOp::create(b, test[0], arith::ConstantIntOp::create(b, 1, 1));
  scf::IfOp critical = enterIf(hasLock, known);
  for (Operation *op : section)
    op->moveBefore(critical.thenBlock(), critical.thenBlock()->end());
  scf::YieldOp::create(b, outputs);
  for (auto [result, value] : llvm::zip_equal(loop.getResults(), passed))
    result.replaceUsesWithIf(value, [&](OpOperand &use) {
      return critical->isAncestor(use.getOwner());
    });
  b.setInsertionPointAfter(critical);
  scf::YieldOp::create(b, join(test[0], critical.getResults(), passed));

  b.setInsertionPointAfter(tested);
  Value waiting = ir::BallotOp::create(b, tested.getResult(0));
  Value anyWaits =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, waiting,
                            arith::ConstantIntOp::create(b, 0, 64));
  scf::ConditionOp::create(b, anyWaits, join(state, tested.getResults()));
}

void LockRewriter::emitBody(ValueRange values) {
  size_t common = 1 + outputs.size(), carried = loop.getInits().size();
  ValueRange tested = values.drop_front(common + carried);
  scf::IfOp turn = enterIf(tested[0], values.slice(common, carried));
  scf::YieldOp::create(
      b, takeOps(*loop.getAfterBody(), tested.drop_front(common)));
  b.setInsertionPointAfter(turn);
  scf::YieldOp::create(b, join(tested.take_front(common), turn.getResults()));
}

void LockRewriter::run() {
  b.setInsertionPoint(loop);
  nothingPassed = getPlaceholders(loop.getResultTypes());
  Value waits = arith::ConstantIntOp::create(b, 1, 1);
  SmallVector<Value> unknown = getPlaceholders(ValueRange(outputs).getTypes());
  SmallVector<Value> state = join(waits, unknown, loop.getInits());
  SmallVector<Value> passed = join(state, join(waits, unknown, nothingPassed));
  auto whole = scf::WhileOp::create(
      b, ValueRange(passed).getTypes(), state,
      [&](OpBuilder &, Location, ValueRange values) { emitTest(values); },
      [&](OpBuilder &, Location, ValueRange values) { emitBody(values); });
  for (auto [output, result] :
       llvm::zip(outputs, whole.getResults().drop_front(state.size() + 1)))
    output.replaceUsesWithIf(result, [&](OpOperand &use) {
      return !whole->isAncestor(use.getOwner());
    });
  loop.erase();
}

/// In the order of the source, with each loop before those that it holds.
static SmallVector<Lock> findLocks(func::FuncOp kernel) {
  SmallVector<std::pair<scf::WhileOp, SmallVector<Operation *>>> waits;
  DenseSet<Operation *> awaited;
  kernel.walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) {
    if (SmallVector<Operation *> atomics = findAwaited(loop);
        !atomics.empty()) {
      awaited.insert_range(atomics);
      waits.emplace_back(loop, std::move(atomics));
    }
  });

  SmallVector<Lock> locks;
  for (const auto &[loop, atomics] : waits) {
    Lock lock{loop};
    for (Operation *top = loop; top && !holds(top, needsCompany);
         top = top->getNextNode())
      top->walk([&](Operation *op) {
        if (!awaited.contains(op) &&
            llvm::any_of(atomics, [&](Operation *atomic) {
              return releases(op, atomic);
            }))
          lock.releases.push_back(op);
      });
    if (!lock.releases.empty())
      locks.push_back(std::move(lock));
  }
  return locks;
}

namespace {
struct UnblockLocks : KernelPass<kdsl::impl::UnblockLocksBase<UnblockLocks>> {
  bool takesMatrices() const override { return true; }

  void runOnKernel() override {
    // From the last, so that a lock that is taken under another is done first.
    SmallVector<Lock> locks = findLocks(getOperation());
    for (const Lock &lock : llvm::reverse(locks))
      LockRewriter(lock).run();
  }
};
} // namespace
