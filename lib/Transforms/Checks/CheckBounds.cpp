#include "../Indices.h"
#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Analysis/Ranges.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/ScopedHashTable.h"

namespace kdsl {
#define GEN_PASS_DEF_CHECKBOUNDS
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

/// `text`, as a format that prints it.
static std::string quoteFormat(StringRef text) {
  return llvm::join(llvm::split(text, '%'), "%%");
}

/// Whether `location`, and each call that led there, is in a file below
/// `folder`.
static bool isIn(StringRef folder, Location location) {
  if (auto call = dyn_cast<CallSiteLoc>(location))
    return isIn(folder, call.getCallee()) && isIn(folder, call.getCaller());
  auto place = location->findInstanceOf<FileLineColLoc>();
  return place && !folder.empty() &&
         place.getFilename().strref().starts_with((folder + "/").str());
}

namespace {
/// Walks the kernel with what is known there of pairs of an index and a bound.
class CheckInserter {
public:
  CheckInserter(func::FuncOp kernel, bool endsLaunch, StringRef trusted)
      : ranges(kernel), regions(kernel), endsLaunch(endsLaunch),
        trusted(isIn(trusted, kernel.getLoc()) ? trusted : "") {}

  /// `condition`, if there is one, is as `holds` says throughout `block`.
  void walk(Block &block, Value condition = {}, bool holds = true);

private:
  enum Fact { Nothing, Below, Inside };
  using Facts = llvm::ScopedHashTable<std::pair<Value, Value>, Fact>;

  void assume(Value condition, bool holds, unsigned depth = 0);
  bool isSurelyInside(OpOperand &index, OpOperand &extent);
  void check(StringRef name, int32_t axis, OpOperand &index, OpOperand &extent);

  RangeAnalysis ranges;
  RegionSummary regions;
  bool endsLaunch;
  StringRef trusted;
  Facts facts;
};
} // namespace

/// What a loop's test passes on as `value`, or else `value` itself.
static Value lookThroughTest(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = argument
                  ? dyn_cast<scf::WhileOp>(argument.getOwner()->getParentOp())
                  : nullptr;
  return loop && argument.getOwner() == loop.getAfterBody()
             ? loop.getConditionOp().getArgs()[argument.getArgNumber()]
             : value;
}

void CheckInserter::assume(Value condition, bool holds, unsigned depth) {
  constexpr unsigned maxDepth = 8;
  if (depth == maxDepth)
    return;
  // `a and b` chooses between `b` and false, and `a or b` between true and `b`.
  auto assumeChoice = [&](Value test, Value ifTrue, Value ifFalse) {
    auto isRuledOut = [&](Value arm) {
      return holds ? matchPattern(arm, m_Zero()) : matchPattern(arm, m_One());
    };
    if (isRuledOut(ifTrue) == isRuledOut(ifFalse))
      return;
    assume(test, isRuledOut(ifFalse), depth + 1);
    assume(isRuledOut(ifFalse) ? ifTrue : ifFalse, holds, depth + 1);
  };
  if (auto test = condition.getDefiningOp<arith::CmpIOp>()) {
    using enum arith::CmpIPredicate;
    auto order = holds ? test.getPredicate()
                       : arith::invertPredicate(test.getPredicate());
    std::pair pair(test.getLhs(), test.getRhs());
    if (order == sgt)
      std::swap(pair.first, pair.second);
    if ((order == slt || order == sgt) && !facts.count(pair))
      facts.insert(pair, Below);
  } else if (auto select = condition.getDefiningOp<arith::SelectOp>()) {
    assumeChoice(select.getCondition(), select.getTrueValue(),
                 select.getFalseValue());
  } else if (auto branch = condition.getDefiningOp<scf::IfOp>()) {
    unsigned number = cast<OpResult>(condition).getResultNumber();
    assumeChoice(branch.getCondition(), branch.thenYield().getOperand(number),
                 branch.elseYield().getOperand(number));
  } else if (auto negation = condition.getDefiningOp<arith::XOrIOp>();
             negation && matchPattern(negation.getRhs(), m_One())) {
    assume(negation.getLhs(), !holds, depth + 1);
  }
}

bool CheckInserter::isSurelyInside(OpOperand &index, OpOperand &extent) {
  llvm::ConstantRange values = ranges.at(index);
  Fact fact = facts.lookup({lookThroughTest(index.get()), extent.get()});
  if (fact == Inside || values.isEmptySet())
    return true;
  int64_t least =
      std::max<int64_t>(ranges.at(extent).getSignedMin().getSExtValue(), 0);
  return values.getSignedMin().sge(-least) &&
         (fact == Below || values.getSignedMax().slt(least));
}

void CheckInserter::check(StringRef name, int32_t axis, OpOperand &index,
                          OpOperand &extent) {
  Operation *op = index.getOwner();
  if (isIn(trusted, op->getLoc()) || isSurelyInside(index, extent))
    return;
  facts.insert({lookThroughTest(index.get()), extent.get()}, Inside);
  ImplicitLocOpBuilder b(op->getLoc(), op);
  std::string format = llvm::formatv(
      "out of bounds: index %d on axis {0} of '{1}', whose extent is %d", axis,
      quoteFormat(name));
  if (endsLaunch)
    ir::CheckIndexOp::create(b, index.get(), extent.get(), format, 0);
  else
    ir::AssertOp::create(b, isInBounds(b, index.get(), extent.get()), format,
                         ValueRange{index.get(), extent.get()});
}

void CheckInserter::walk(Block &block, Value condition, bool holds) {
  Facts::ScopeTy scope(facts);
  if (condition)
    assume(condition, holds);
  for (Operation &op : block) {
    if (auto element = dyn_cast<ir::ElementOp>(op)) {
      for (auto [index, extent, axis] :
           llvm::zip_equal(element.getIndicesMutable(),
                           element.getExtentsMutable(), element.getAxes()))
        check(element.getName(), axis, index, extent);
    } else if (auto item = dyn_cast<ir::PositionOp>(op)) {
      check(item.getName(), 0, item.getIndexMutable(), item.getLengthMutable());
    } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      walk(*loop.getBeforeBody());
      walk(*loop.getAfterBody(), loop.getConditionOp().getCondition());
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      for (Region *arm : branch.getRegions())
        if (!arm->empty())
          walk(arm->front(), branch.getCondition(), !arm->getRegionNumber());
      for (Region *arm : branch.getRegions())
        if (regions.alwaysExits(*arm))
          assume(branch.getCondition(), arm->getRegionNumber());
    }
  }
}

namespace {
struct CheckBounds : KernelPass<kdsl::impl::CheckBoundsBase<CheckBounds>> {
  using KernelPass::KernelPass;

  void runOnKernel() override {
    func::FuncOp kernel = getOperation();
    boundExtents(kernel);
    CheckInserter(kernel, endsLaunch, trusted).walk(kernel.front());
  }
};
} // namespace
