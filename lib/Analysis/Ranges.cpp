#include "RangeRules.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kdsl;
using llvm::ConstantRange;

/// After this many walks, the next one takes loops' variables to be anything.
static constexpr unsigned maxWalks = 12;
/// How many operations one condition is traced back through.
static constexpr unsigned maxTraced = 32;

Bounds Bounds::unknown(Type type) {
  return {ConstantRange::getFull(type.isInteger() ? type.getIntOrFloatBitWidth()
                                                  : 64)};
}

Bounds Bounds::join(const Bounds &other) const {
  return {range.unionWith(other.range), std::min(zeros, other.zeros)};
}

/// Where `grown` reaches beyond `old`, moves its end on to the next bound that
/// makes a difference to the code, so that it can grow only a few times.
static ConstantRange widen(const ConstantRange &old,
                           const ConstantRange &grown) {
  unsigned width = grown.getBitWidth();
  if (grown == old || old.isEmptySet() || width == 1)
    return grown;
  APInt least = grown.getSignedMin(), greatest = grown.getSignedMax();
  auto bitsFor = [&](const APInt &magnitude) {
    for (unsigned bits : {0, 31, 32, 57})
      if (bits < width && magnitude.getActiveBits() <= bits)
        return bits;
    return width - 1;
  };
  if (least.slt(old.getSignedMin()))
    least = least.isNegative()
                ? ~APInt::getLowBitsSet(width, std::max(bitsFor(~least), 1U))
                : APInt(width, 0);
  if (greatest.sgt(old.getSignedMax()))
    greatest = APInt::getLowBitsSet(
        width, greatest.isNegative() ? 0 : bitsFor(greatest));
  return ConstantRange::getNonEmpty(least, greatest + 1);
}

class RangeAnalysis::Walker {
public:
  Walker(RangeAnalysis &result, func::FuncOp kernel)
      : result(result), kernel(kernel), regions(kernel) {}

  void run() {
    for (BlockArgument parameter : kernel.getArguments())
      define(parameter, boundParameter(kernel, parameter.getArgNumber()));
    for (unsigned walks = 0; !isSettled; ++walks) {
      isSettled = true;
      givesUp = walks == maxWalks;
      result.narrowedUses.clear();
      Scope scope(*this);
      walk(kernel.front());
    }
  }

private:
  /// What is assumed while one of these lives is forgotten with it.
  class Scope {
  public:
    explicit Scope(Walker &walker)
        : walker(walker), mark(walker.history.size()) {}
    Scope(const Scope &) = delete;
    ~Scope() {
      for (; walker.history.size() > mark; walker.history.pop_back()) {
        auto &[value, earlier] = walker.history.back();
        if (earlier)
          walker.assumed.find(value)->second = *earlier;
        else
          walker.assumed.erase(value);
      }
    }

  private:
    Walker &walker;
    size_t mark;
  };

  void define(Value value, const Bounds &bounds) {
    if (hasBounds(value.getType()))
      result.values.insert_or_assign(value, bounds);
  }

  Bounds here(Value value) const {
    Bounds bounds = result.of(value);
    if (auto found = assumed.find(value); found != assumed.end())
      bounds.range = found->second;
    return bounds;
  }

  SmallVector<Bounds> here(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value each) { return here(each); });
  }

  void assume(Value condition, bool holds) {
    budget = maxTraced;
    confine(condition, APInt(1, holds));
  }

  /// Assumes that `value` is in `range`, and what follows for its operands.
  void confine(Value value, const ConstantRange &range) {
    ConstantRange old = here(value).range, narrowed = old.intersectWith(range);
    if (budget == 0 || narrowed == old)
      return;
    --budget;
    bool isNew = assumed.insert_or_assign(value, narrowed).second;
    history.emplace_back(value, isNew ? std::nullopt : std::optional(old));
    if (auto own = dyn_cast<OpResult>(value); own && !narrowed.isEmptySet())
      traceBack(own, narrowed);
  }

  void traceBack(OpResult value, const ConstantRange &range) {
    auto rangeOf = [&](Value operand) { return here(operand).range; };
    auto confineBoth = [&](Operation *op) {
      for (Value operand : op->getOperands())
        confine(operand, range);
    };
    bool isTruth = range.getBitWidth() == 1;
    bool holds = !range.getLower().isZero();
    llvm::TypeSwitch<Operation *>(value.getOwner())
        .Case([&](arith::CmpIOp op) {
          auto predicate = getLLVMPredicate(op);
          if (!holds)
            predicate = llvm::CmpInst::getInversePredicate(predicate);
          confine(op.getLhs(), ConstantRange::makeAllowedICmpRegion(
                                   predicate, rangeOf(op.getRhs())));
          confine(op.getRhs(),
                  ConstantRange::makeAllowedICmpRegion(
                      llvm::CmpInst::getSwappedPredicate(predicate),
                      rangeOf(op.getLhs())));
        })
        .Case([&](arith::AndIOp op) {
          if (isTruth && holds)
            confineBoth(op);
        })
        .Case([&](arith::OrIOp op) {
          if (isTruth && !holds)
            confineBoth(op);
        })
        .Case([&](arith::XOrIOp op) {
          confine(op.getLhs(), range.binaryXor(rangeOf(op.getRhs())));
        })
        .Case([&](arith::AddIOp op) {
          confine(op.getLhs(), range.sub(rangeOf(op.getRhs())));
          confine(op.getRhs(), range.sub(rangeOf(op.getLhs())));
        })
        .Case([&](arith::SubIOp op) {
          confine(op.getLhs(), range.add(rangeOf(op.getRhs())));
        })
        .Case<arith::ExtSIOp, arith::ExtUIOp>([&](auto op) {
          unsigned width = op.getIn().getType().getIntOrFloatBitWidth();
          confine(op.getIn(), range.truncate(width));
        })
        .Case([&](arith::SelectOp op) {
          traceChoice(op.getCondition(), op.getTrueValue(), op.getFalseValue(),
                      range);
        })
        .Case([&](scf::IfOp op) {
          unsigned index = value.getResultNumber();
          traceChoice(op.getCondition(), op.thenYield().getOperand(index),
                      op.elseYield().getOperand(index), range);
        });
  }

  /// `a and b` is such a choice, between `b` and false.
  void traceChoice(Value condition, Value ifTrue, Value ifFalse,
                   const ConstantRange &range) {
    auto isPossible = [&](Value choice, bool taken) {
      return here(condition).range.contains(APInt(1, taken)) &&
             !here(choice).range.intersectWith(range).isEmptySet();
    };
    bool first = isPossible(ifTrue, true);
    if (first == isPossible(ifFalse, false))
      return;
    confine(condition, APInt(1, first));
    confine(first ? ifTrue : ifFalse, range);
  }

  /// The bounds of `values` where `condition` is as given.
  SmallVector<Bounds> given(Value condition, bool holds, ValueRange values) {
    Scope scope(*this);
    assume(condition, holds);
    SmallVector<Bounds> bounds = here(values);
    if (here(condition).range.isEmptySet())
      for (Bounds &each : bounds)
        each = {ConstantRange::getEmpty(each.range.getBitWidth()),
                Bounds::maxZeros};
    return bounds;
  }

  void walk(Block &block) {
    for (Operation &op : block) {
      for (OpOperand &use : op.getOpOperands())
        if (auto found = assumed.find(use.get()); found != assumed.end())
          result.narrowedUses.insert_or_assign(&use, found->second);
      if (auto branch = dyn_cast<scf::IfOp>(op))
        walkIf(branch);
      else if (auto loop = dyn_cast<scf::WhileOp>(op))
        walkWhile(loop);
      else if (op.getNumResults() == 1 && op.getNumRegions() == 0 &&
               hasBounds(op.getResult(0).getType()))
        define(op.getResult(0), evaluate(&op));
    }
  }

  Bounds evaluate(Operation *op) {
    auto select = dyn_cast<arith::SelectOp>(op);
    if (!select)
      return boundResult(kernel, op, [&](Value value) { return here(value); });
    Value condition = select.getCondition();
    return given(condition, true, select.getTrueValue())[0].join(
        given(condition, false, select.getFalseValue())[0]);
  }

  void walkIf(scf::IfOp op) {
    SmallVector<Bounds> arms[2];
    for (auto [arm, yielded] : llvm::zip_equal(op.getRegions(), arms)) {
      if (arm->empty())
        continue;
      Scope scope(*this);
      bool taken = arm == &op.getThenRegion();
      assume(op.getCondition(), taken);
      walk(arm->front());
      yielded = given(op.getCondition(), taken,
                      arm->front().getTerminator()->getOperands());
    }
    for (auto [value, a, b] : llvm::zip(op.getResults(), arms[0], arms[1]))
      define(value, a.join(b));
    for (Region *arm : op.getRegions())
      if (regions.alwaysExits(*arm))
        assume(op.getCondition(), arm != &op.getThenRegion());
  }

  void walkWhile(scf::WhileOp op) {
    for (auto [variable, init] :
         llvm::zip_equal(op.getBeforeArguments(), op.getInits())) {
      Bounds bounds = givesUp ? Bounds::unknown(init.getType()) : here(init);
      auto earlier = result.values.find(variable);
      define(variable, earlier == result.values.end()
                           ? bounds
                           : bounds.join(earlier->second));
    }

    Scope scope(*this);
    walk(*op.getBeforeBody());
    scf::ConditionOp test = op.getConditionOp();
    auto pass = [&](bool holds, ValueRange to) {
      for (auto [value, bounds] : llvm::zip_equal(
               to, given(test.getCondition(), holds, test.getArgs())))
        define(value, bounds);
    };
    pass(false, op.getResults());
    pass(true, op.getAfterArguments());
    assume(test.getCondition(), true);
    walk(*op.getAfterBody());

    for (auto [variable, next] : llvm::zip_equal(
             op.getBeforeArguments(), op.getYieldOp().getOperands())) {
      Bounds old = result.of(variable), grown = old.join(here(next));
      isSettled &= grown == old;
      define(variable, {widen(old.range, grown.range), grown.zeros});
    }
  }

  RangeAnalysis &result;
  func::FuncOp kernel;
  RegionSummary regions;
  /// Whether no loop's variable has left its bounds in this walk.
  bool isSettled = false;
  bool givesUp = false;
  unsigned budget = 0;
  DenseMap<Value, ConstantRange> assumed;
  /// Each change to `assumed`, with what it replaced.
  SmallVector<std::pair<Value, std::optional<ConstantRange>>> history;
};

RangeAnalysis::RangeAnalysis(func::FuncOp kernel) {
  Walker(*this, kernel).run();
}

Bounds RangeAnalysis::of(Value value) const {
  auto found = values.find(value);
  return found == values.end() ? Bounds::unknown(value.getType())
                               : found->second;
}

ConstantRange RangeAnalysis::at(OpOperand &use) const {
  auto found = narrowedUses.find(&use);
  return found == narrowedUses.end() ? of(use.get()).range : found->second;
}
