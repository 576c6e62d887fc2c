#include "kdsl/Transforms/Checks/Instrument.h"

#include "../Indices.h"
#include "PointerShadows.h"
#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Runtime/ABI/Internal/CheckHooks.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

namespace kdsl {
#define GEN_PASS_DEF_INSTRUMENT
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;
using check::Hooks;

static ir::Space getSpace(Value pointer) {
  return cast<ir::PointerType>(pointer.getType()).getSpace();
}

/// What made `address`, its offsets aside. Null for a parameter.
static Operation *getOrigin(Value address) {
  while (auto offset = address.getDefiningOp<ir::OffsetOp>())
    address = offset.getBase();
  return address.getDefiningOp();
}

/// The name by which the source reaches `address`.
static StringRef getArrayName(Value address) {
  auto element = dyn_cast_if_present<ir::ElementOp>(getOrigin(address));
  return element ? element.getName() : "";
}

/// Whether `op` only serves an array that is the compiler's own.
static bool isUnchecked(Operation *op) {
  return op->hasAttr(ir::hiddenBarrierName) ||
         op->hasAttr(ir::uncheckedArrayName) ||
         llvm::any_of(ir::getAccesses(op), [](const ir::Access &access) {
           Operation *origin = getOrigin(access.address->get());
           return origin && origin->hasAttr(ir::uncheckedArrayName);
         });
}

/// All but the size.
static uint64_t getFlags(Operation *op, const ir::Access &access) {
  uint64_t flags = access.reads * check::Reads | access.writes * check::Writes;
  auto atomic = dyn_cast<ir::OrderedOpInterface>(op);
  if (!atomic)
    return flags;
  using enum ir::Order;
  ir::Order order = atomic.getOrder();
  flags |= check::Atomic;
  if (atomic.getScope() != ir::Scope::Group &&
      getSpace(access.address->get()) == ir::Space::Global)
    flags |= check::Wide;
  if (order == Acquire || order == AcqRel)
    flags |= check::Acquires;
  if (order == Release || order == AcqRel)
    flags |= check::Releases;
  return flags;
}

namespace {

class Instrumenter {
public:
  explicit Instrumenter(func::FuncOp kernel)
      : kernel(kernel),
        b(ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front())),
        tracksReleases(synchronizes(kernel)), always(constant(1, 1)),
        shadows({always, constant(0)}) {}

  void run();

private:
  Value constant(int64_t value, unsigned width = 64) {
    return arith::ConstantIntOp::create(b, value, width);
  }
  Value negate(Value condition) {
    return b.createOrFold<arith::XOrIOp>(condition, always);
  }
  /// The number of the site at the builder's location.
  Value site(StringRef array = "");

  /// `hook` is an offset into `Hooks`.
  void call(size_t hook, ValueRange arguments, bool perWave = false);
  void callIf(Value condition, size_t hook, ValueRange arguments);
  void callForWave(size_t hook, Value takesPart);

  void emitPrologue();
  void clearLocalArray(ir::LocalArrayOp array);
  void visit(Operation *op);
  /// Gives whether the index is inside.
  Value visitIndex(StringRef array, int32_t axis, Value index, Value extent);
  void visitElement(ir::ElementOp op);
  void visitDivision(Value divisor);
  void visitAccesses(ir::AccessOpInterface op);
  void announce(const ir::Access &access, uint64_t flags);
  void announceDone(Operation *atomic, const ir::Access &access);
  /// Moves `op` into a branch. Where that is not taken, its results are zero.
  void guard(Operation *op, Value condition);

  func::FuncOp kernel;
  ImplicitLocOpBuilder b;
  bool tracksReleases;
  Value always, hooks, item, wave;
  PointerShadows shadows;
  /// The copies of an unrolled statement are one site.
  llvm::MapVector<Attribute, size_t> sites;
};

} // namespace

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

Value Instrumenter::site(StringRef array) {
  Attribute key = NameLoc::get(b.getStringAttr(array), b.getLoc());
  return constant(sites.try_emplace(key, sites.size()).first->second);
}

void Instrumenter::call(size_t hook, ValueRange arguments, bool perWave) {
  Value entry = ir::OffsetOp::create(b, hooks, constant(hook), 1);
  Value function = ir::LoadOp::create(b, b.getI64Type(), entry);
  SmallVector<Value> all = {hooks};
  llvm::append_range(all, arguments);
  ir::HostCallOp::create(b, function, all, perWave);
}

void Instrumenter::callIf(Value condition, size_t hook, ValueRange arguments) {
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(scf::IfOp::create(b, condition).thenBlock());
  call(hook, arguments);
}

void Instrumenter::callForWave(size_t hook, Value takesPart) {
  call(hook, {wave, ir::BallotOp::create(b, takesPart)}, /*perWave=*/true);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value Instrumenter::visitIndex(StringRef array, int32_t axis, Value index,
                               Value extent) {
  Value fits = isInBounds(b, index, extent);
  if (!matchPattern(fits, m_One()))
    callIf(negate(fits), offsetof(Hooks, outOfBounds),
           {site(array), item, constant(axis), index, extent});
  if (!matchPattern(index, m_Constant())) {
    Value isNegative =
        arith::CmpIOp::create(b, arith::CmpIPredicate::slt, index, constant(0));
    callIf(b.createOrFold<arith::AndIOp>(isNegative, fits),
           offsetof(Hooks, negativeIndex),
           {site(array), item, constant(axis), index});
  }
  return fits;
}

void Instrumenter::visitElement(ir::ElementOp op) {
  Value isInside = always;
  for (auto [index, extent, axis] :
       llvm::zip_equal(op.getIndices(), op.getExtents(), op.getAxes()))
    isInside = b.createOrFold<arith::AndIOp>(
        visitIndex(op.getName(), axis, index, extent), isInside);
  shadows.followElement(op, isInside);
}

void Instrumenter::guard(Operation *op, Value condition) {
  if (matchPattern(condition, m_One()))
    return;
  bool hasResult = op->getNumResults() != 0;
  auto branch = scf::IfOp::create(b, op->getResultTypes(), condition,
                                  /*withElseRegion=*/hasResult);
  op->replaceAllUsesWith(branch);
  op->moveBefore(branch.thenBlock(), branch.thenBlock()->begin());
  if (hasResult) {
    b.setInsertionPointAfter(op);
    scf::YieldOp::create(b, op->getResults());
    b.setInsertionPointToStart(branch.elseBlock());
    SmallVector<Value> zeros;
    for (Type type : op->getResultTypes())
      zeros.push_back(arith::ConstantOp::create(b, b.getZeroAttr(type)));
    scf::YieldOp::create(b, zeros);
  }
  b.setInsertionPoint(op);
}

void Instrumenter::visitAccesses(ir::AccessOpInterface op) {
  ir::Accesses accesses = op.getAccesses();
  Value isValid = always;
  for (const ir::Access &access : accesses)
    isValid = b.createOrFold<arith::AndIOp>(
        shadows.of(access.address->get()).isValid, isValid);
  guard(op, isValid);
  for (const ir::Access &access : accesses)
    announce(access, getFlags(op, access));
  if (!tracksReleases || !isa<ir::OrderedOpInterface>(*op))
    return;
  b.setInsertionPointAfter(op);
  for (const ir::Access &access : accesses)
    announceDone(op, access);
}

void Instrumenter::announce(const ir::Access &access, uint64_t flags) {
  Value address = access.address->get(),
        position = shadows.of(address).position;
  flags += access.type.getIntOrFloatBitWidth() / 8 * check::SizeUnit;
  Value where = site(getArrayName(address)), how = constant(flags);
  switch (getSpace(address)) {
  case ir::Space::Global:
    return call(offsetof(Hooks, global), {where, item, how, address});
  case ir::Space::Shared:
    return call(offsetof(Hooks, shared), {where, item, how, address, position});
  case ir::Space::Local:
    return call(offsetof(Hooks, local), {where, item, how, position});
  }
}

void Instrumenter::announceDone(Operation *atomic, const ir::Access &access) {
  // A read-modify-write continues a release sequence, so it always reads.
  bool isUpdate = atomic->getNumResults() != 0;
  uint64_t flags = getFlags(atomic, access) | isUpdate * check::Reads;
  Value done = constant(flags);
  if (auto op = dyn_cast<ir::AtomicCasOp>(atomic)) {
    auto bitsOf = [&](Value value) {
      return b.createOrFold<arith::BitcastOp>(
          b.getIntegerType(access.type.getIntOrFloatBitWidth()), value);
    };
    Value old = bitsOf(op), expected = bitsOf(op.getExpected());
    Value stored =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, old, expected);
    done = arith::SelectOp::create(b, stored, done,
                                   constant(flags & ~check::Writes));
  }
  call(offsetof(Hooks, atomicDone), {item, done, access.address->get()});
}

/// LLVM takes an uninitialized value for whatever suits it, and could pass it
/// through a bounds check. The hooks clear shared memory themselves.
void Instrumenter::clearLocalArray(ir::LocalArrayOp array) {
  auto test = [&](OpBuilder &, Location, ValueRange byte) {
    Value goesOn = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, byte[0],
                                         constant(array.getBytes()));
    scf::ConditionOp::create(b, goesOn, byte);
  };
  auto body = [&](OpBuilder &, Location, ValueRange byte) {
    Value address = ir::OffsetOp::create(b, array, byte[0], 1);
    ir::StoreOp::create(b, constant(0, 8), address);
    Value next = arith::AddIOp::create(b, byte[0], constant(1));
    scf::YieldOp::create(b, next);
  };
  b.setInsertionPointAfter(array);
  scf::WhileOp::create(b, b.getI64Type(), constant(0), test, body);
}

//===----------------------------------------------------------------------===//
// The kernel
//===----------------------------------------------------------------------===//

void Instrumenter::visitDivision(Value divisor) {
  if (matchPattern(divisor, m_NonZero()))
    return;
  Value zero = constant(0, divisor.getType().getIntOrFloatBitWidth());
  Value isZero =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, divisor, zero);
  callIf(isZero, offsetof(Hooks, divisionByZero), {site(), item});
}

void Instrumenter::visit(Operation *op) {
  b.setInsertionPoint(op);
  b.setLoc(op->getLoc());
  TypeSwitch<Operation *>(op)
      .Case([&](ir::ElementOp element) { visitElement(element); })
      .Case([&](ir::PositionOp place) {
        visitIndex(place.getName(), 0, place.getIndex(), place.getLength());
      })
      .Case([&](ir::FractionalPowerOp power) {
        callIf(power.getCondition(), offsetof(Hooks, negativePower),
               {site(), item});
      })
      .Case([&](ir::AccessOpInterface access) { visitAccesses(access); })
      .Case([&](ir::OrderedOpInterface fence) {
        bool isWide = fence.getScope() != ir::Scope::Group;
        call(offsetof(Hooks, fence), {item, constant(isWide * check::Wide)});
      })
      .Case<ir::BarrierOp, ir::GridBarrierOp>([&](auto) {
        callForWave(offsetof(Hooks, arrive), always);
        if (isa<ir::GridBarrierOp>(op)) {
          // A group that diverges may never pass, so it is checked first.
          ir::BarrierOp::create(b);
          call(offsetof(Hooks, depart), {wave, site()}, /*perWave=*/true);
          callForWave(offsetof(Hooks, arrive), always);
        }
        b.setInsertionPointAfter(op);
        if (isa<ir::GridBarrierOp>(op))
          call(offsetof(Hooks, passGrid), wave, /*perWave=*/true);
        call(offsetof(Hooks, depart), {wave, site()}, /*perWave=*/true);
      })
      .Case([&](ir::WaveBarrierOp) {
        callForWave(offsetof(Hooks, waveBarrier), always);
      })
      .Case([&](ir::LockStepOp) {
        callForWave(offsetof(Hooks, lockStep), always);
      })
      .Case([&](ir::ExitOp) { callForWave(offsetof(Hooks, exit), always); })
      .Case([&](ir::AssertOp assertion) {
        callForWave(offsetof(Hooks, exit), negate(assertion.getCondition()));
      })
      .Case<ir::FloorDivOp, ir::ModOp>(
          [&](auto division) { visitDivision(division.getRhs()); })
      .Case([&](ir::LocalArrayOp array) { clearLocalArray(array); })
      .Default([&](Operation *) { shadows.follow(op); });
}

void Instrumenter::emitPrologue() {
  wave = ir::WaveIdOp::create(b);
  Value first =
      arith::MulIOp::create(b, wave, constant(ir::getWaveSize(kernel)));
  item = arith::AddIOp::create(b, first, ir::LaneIdOp::create(b));
  callForWave(offsetof(Hooks, start), always);
  auto place = [&](Value array, uint64_t position) {
    shadows.placeArray(array, constant(position));
  };
  forEachArray<ir::SharedArrayOp>(kernel, place);
  forEachArray<ir::LocalArrayOp>(kernel, place);
}

void Instrumenter::run() {
  SmallVector<Operation *> ops;
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isUnchecked(op))
      ops.push_back(op);
  });

  unsigned index = kernel.getNumArguments();
  (void)kernel.insertArgument(index,
                              b.getType<ir::PointerType>(ir::Space::Global), {},
                              kernel.getLoc());
  hooks = kernel.getArgument(index);
  emitPrologue();
  for (Operation *op : ops)
    visit(op);
  kernel.setArgAttr(index, ir::checkSitesName,
                    b.getArrayAttr(llvm::to_vector(sites.keys())));
}

namespace {
struct Instrument : KernelPass<kdsl::impl::InstrumentBase<Instrument>> {
  /// The checker has a hook for each kind of meeting and of exit.
  bool refuses(Operation *op) const override {
    auto meeting = dyn_cast<ir::ConvergentOpInterface>(op);
    return ((meeting && meeting.ordersAccesses()) ||
            isa<ir::ExitOpInterface>(op)) &&
           !isa<ir::BarrierOp, ir::GridBarrierOp, ir::WaveBarrierOp,
                ir::LockStepOp, ir::ExitOp, ir::AssertOp>(op);
  }

  void runOnKernel() override { Instrumenter(getOperation()).run(); }
};
} // namespace
