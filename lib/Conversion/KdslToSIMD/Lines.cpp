// Follows index arithmetic as scalars.
//
// Sums and products of lines are lines. Most other ops are monotonic, so that
// what they do to a whole line can be read off its two ends.

#include "SimdWave.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;
using Predicate = arith::CmpIPredicate;
using MaybeLine = std::optional<Line>;

static bool isFlat(const Line &line) {
  return matchPattern(line.stride, m_Zero());
}

static std::optional<int64_t> getConstant(Value value) {
  APInt bits;
  if (!matchPattern(value, m_ConstantInt(&bits)))
    return std::nullopt;
  return bits.getSExtValue();
}

/// The index, if `op` counts a negative one from the end of its array.
static Value getWrappedIndex(arith::SelectOp op) {
  auto test = op.getCondition().getDefiningOp<arith::CmpIOp>();
  bool wraps = test && test.getPredicate() == Predicate::slt &&
               test.getLhs() == op.getFalseValue() &&
               matchPattern(test.getRhs(), m_Zero());
  return wraps ? op.getFalseValue() : Value();
}

/// Derives the line of one op from those of its operands.
class SimdWave::LineBuilder {
public:
  LineBuilder(SimdWave &wave, Operation *op)
      : wave(wave), op(op), holds(wave.constant(wave.b.getI1Type(), 1)) {}

  MaybeLine derive() {
    if (auto select = dyn_cast<arith::SelectOp>(op))
      if (Value index = getWrappedIndex(select))
        if (MaybeLine line = wave.getLine(index); line && !isFlat(*line))
          return assumeNonNegative(*line);

    for (Value operand : op->getOperands()) {
      MaybeLine line = wave.getLine(operand);
      if (!line)
        return std::nullopt;
      in.push_back(*line);
      require(line->holds);
    }
    if (!isHarmless())
      return std::nullopt;
    if (llvm::all_of(in, isFlat))
      return result(zeroStride());
    return llvm::TypeSwitch<Operation *, MaybeLine>(op)
        .Case<arith::AddIOp, arith::SubIOp>([&](auto) {
          return result(wave.apply(op, {in[0].stride, in[1].stride}));
        })
        .Case([&](arith::MulIOp) { return scale(); })
        .Case([&](arith::ShLIOp) { return scale(); })
        .Case([&](ir::OffsetOp offset) { return move(offset); })
        .Case([&](arith::TruncIOp cut) { return truncate(cut); })
        .Case([&](arith::ExtSIOp) { return extend(/*isSigned=*/true); })
        .Case([&](arith::ExtUIOp) { return extend(/*isSigned=*/false); })
        .Case([&](arith::CmpIOp test) { return decide(test.getPredicate()); })
        .Case([&](arith::SelectOp) { return choose(); })
        .Case<arith::MinSIOp, arith::MaxSIOp>(
            [&](auto) { return keepStride(/*isSigned=*/true); })
        .Case<arith::MinUIOp, arith::MaxUIOp>(
            [&](auto) { return keepStride(/*isSigned=*/false); })
        .Case<arith::AndIOp, arith::RemUIOp>([&](auto) { return remainder(); })
        .Case<arith::ShRSIOp, arith::ShRUIOp, arith::DivUIOp>(
            [&](auto) { return quotient(); })
        .Case([&](arith::XOrIOp) { return assumeOtherIsZero(); })
        .Default([](Operation *) { return std::nullopt; });
  }

private:
  /// A base may belong to an inactive lane, or to none, so computing with it
  /// must neither trap nor give poison.
  bool isHarmless() {
    if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
      return isFlat(in[1]) && uint64_t(getConstant(in[1].base).value_or(-1)) <
                                  in[0].base.getType().getIntOrFloatBitWidth();
    if (isa<arith::DivUIOp, arith::RemUIOp>(op))
      return !wave.isVarying(op->getOperand(1));
    return isPure(op) && !isa<arith::RemSIOp, arith::DivSIOp>(op);
  }

  void require(Value condition) {
    holds = wave.make<arith::AndIOp>(holds, condition);
  }
  void requireEqual(Value one, Value other) {
    require(wave.compare(Predicate::eq, one, other));
  }

  Value zeroStride() {
    Type type = op->getResult(0).getType();
    return wave.constant(type.isInteger() ? type : wave.i64, 0);
  }

  /// The op applied to the bases, but to `end` for an operand with a stride.
  Value at(Value end) {
    Values operands;
    for (const Line &line : in)
      operands.push_back(end && !isFlat(line) ? end : line.base);
    return wave.apply(op, operands);
  }
  Line result(Value stride) { return {at(nullptr), stride, holds}; }

  /// The only operand whose stride may be non-zero. Null unless there is one.
  const Line *getMoving() {
    return llvm::count_if(in, isFlat) + 1 == ssize_t(in.size())
               ? llvm::find_if_not(in, isFlat)
               : nullptr;
  }

  /// The last lane's value minus the first's, if that is a small constant.
  std::optional<int64_t> getSpan(const Line &line) {
    std::optional<int64_t> stride = getConstant(line.stride);
    unsigned bits = std::min(line.base.getType().getIntOrFloatBitWidth(), 32U);
    if (!stride || !llvm::isInt<16>(*stride) ||
        !llvm::isIntN(bits, *stride * (wave.lanes - 1)))
      return std::nullopt;
    return *stride * (wave.lanes - 1);
  }

  /// The last lane of the moving operand, which is then required not to have
  /// wrapped around. Null if that cannot be tested.
  Value getLast(bool isSigned) {
    const Line *line = getMoving();
    std::optional<int64_t> span = line ? getSpan(*line) : std::nullopt;
    if (!span)
      return nullptr;
    Value last = wave.make<arith::AddIOp>(
        line->base, wave.constant(line->base.getType(), *span));
    Predicate ordered = isSigned ? Predicate::slt : Predicate::ult;
    require(*span > 0 ? wave.compare(ordered, line->base, last)
                      : wave.compare(ordered, last, line->base));
    return last;
  }

  /// Starts at the first active lane, since `if i > 0: a[i - 1]` is common.
  MaybeLine assumeNonNegative(Line line) {
    std::optional<int64_t> span = getSpan(line);
    Type type = line.base.getType();
    if (!span)
      return type == wave.i64 ? assumeRising(line) : std::nullopt;
    Value skipped = wave.make<arith::MulIOp>(
        wave.resize(wave.getFirstLane(), type), line.stride);
    Value signs = wave.make<arith::OrIOp>(
        wave.make<arith::AddIOp>(line.base, skipped),
        wave.make<arith::AddIOp>(line.base, wave.constant(type, *span)));
    require(line.holds);
    require(wave.compare(Predicate::sge, signs, wave.constant(type, 0)));
    return Line{line.base, line.stride, holds};
  }

  /// For a stride that is large or unknown. So small a base and stride cannot
  /// wrap.
  MaybeLine assumeRising(Line line) {
    require(line.holds);
    require(wave.compare(Predicate::ult,
                         wave.make<arith::OrIOp>(line.base, line.stride),
                         wave.constant(wave.i64, int64_t(1) << 48)));
    return Line{line.base, line.stride, holds};
  }

  MaybeLine scale() {
    const Line *moving = getMoving();
    return moving ? MaybeLine(result(at(moving->stride))) : std::nullopt;
  }

  MaybeLine move(ir::OffsetOp offset) {
    if (offset.getType().getSpace() == ir::Space::Local)
      return std::nullopt;
    Value bytes = wave.make<arith::MulIOp>(
        in[1].stride, wave.constant(wave.i64, offset.getElementSize()));
    return result(wave.make<arith::AddIOp>(in[0].stride, bytes));
  }

  MaybeLine truncate(arith::TruncIOp cut) {
    if (cut.getType().isInteger(1))
      return std::nullopt;
    return result(at(in[0].stride));
  }

  MaybeLine extend(bool isSigned) {
    if (!getLast(isSigned))
      return std::nullopt;
    return result(
        wave.make<arith::ExtSIOp>(op->getResult(0).getType(), in[0].stride));
  }

  MaybeLine decide(Predicate predicate) {
    bool isEquality = predicate == Predicate::eq || predicate == Predicate::ne;
    Value last = getLast(isSigned(predicate));
    if (!last)
      return std::nullopt;
    if (!isEquality) {
      requireEqual(at(nullptr), at(last));
      return result(zeroStride());
    }
    Value first = getMoving()->base, bound = in[isFlat(in[1])].base;
    auto bothAre = [&](Predicate side) {
      return wave.make<arith::AndIOp>(wave.compare(side, first, bound),
                                      wave.compare(side, last, bound));
    };
    require(wave.make<arith::OrIOp>(bothAre(Predicate::slt),
                                    bothAre(Predicate::sgt)));
    return result(zeroStride());
  }

  /// For a select. If the strides differ, guesses that the strided arm wins.
  MaybeLine choose() {
    std::optional<int64_t> stride = getConstant(in[1].stride);
    if (stride && stride == getConstant(in[2].stride))
      return result(in[1].stride);
    bool betsOnTrue = !isFlat(in[1]);
    requireEqual(in[0].base, wave.constant(wave.b.getI1Type(), betsOnTrue));
    const Line &arm = in[betsOnTrue ? 1 : 2];
    return Line{arm.base, arm.stride, holds};
  }

  /// Guesses that the op keeps the stride, and tests that at the two end lanes.
  MaybeLine keepStride(bool isSigned) {
    Value last = getLast(isSigned);
    if (!last)
      return std::nullopt;
    const Line &moving = *getMoving();
    requireEqual(wave.make<arith::SubIOp>(at(last), at(nullptr)),
                 wave.constant(last.getType(), *getSpan(moving)));
    return result(moving.stride);
  }

  /// Whether a whole wave can fall between two multiples of `divisor`.
  bool fitsBetweenMultiples(std::optional<int64_t> divisor) {
    std::optional<int64_t> span = getSpan(in[0]);
    return isFlat(in[1]) && span && (!divisor || *divisor > std::abs(*span));
  }

  MaybeLine remainder() {
    std::optional<int64_t> divisor = getConstant(in[1].base);
    if (isa<arith::AndIOp>(op)) {
      if (!divisor || !llvm::isMask_64(*divisor) || !llvm::isInt<62>(*divisor))
        return std::nullopt;
      ++*divisor;
    }
    return fitsBetweenMultiples(divisor) ? keepStride(/*isSigned=*/false)
                                         : std::nullopt;
  }

  MaybeLine quotient() {
    std::optional<int64_t> divisor = getConstant(in[1].base);
    if (!isa<arith::DivUIOp>(op))
      divisor = int64_t(1) << std::clamp<int64_t>(*divisor, 0, 62);
    Value last = fitsBetweenMultiples(divisor)
                     ? getLast(isa<arith::ShRSIOp>(op))
                     : nullptr;
    if (!last)
      return std::nullopt;
    requireEqual(at(nullptr), at(last));
    return result(zeroStride());
  }

  /// Floor division XORs a number with its sign mask. Guesses that mask is 0.
  MaybeLine assumeOtherIsZero() {
    if (!isFlat(in[1]) || !wave.isVarying(op->getOperand(1)))
      return std::nullopt;
    requireEqual(in[1].base, zeroStride());
    return Line{in[0].base, in[0].stride, holds};
  }

  SimdWave &wave;
  Operation *op;
  SmallVector<Line, 3> in;
  Value holds;
};

MaybeLine SimdWave::getLine(Value value) {
  Type type = value.getType();
  if (isa<FloatType>(type))
    return std::nullopt;
  if (!isVarying(value))
    return Line{getUniform(value), constant(type.isInteger() ? type : i64, 0),
                constant(b.getI1Type(), 1)};
  auto entry = lines.find(value);
  return entry == lines.end() ? std::nullopt : MaybeLine(entry->second);
}

void SimdWave::deriveLine(Operation *op) {
  Value result = op->getResult(0);
  if (isa<FloatType>(result.getType()))
    return;
  MaybeLine line = isId(op) ? getIdLine(op) : LineBuilder(*this, op).derive();
  if (line && !matchPattern(line->holds, m_Zero()))
    lines[result] = *line;
}

Value SimdWave::hasStride(const Line &line, int64_t stride) {
  return make<arith::AndIOp>(line.holds,
                             compare(Predicate::eq, line.stride,
                                     constant(line.stride.getType(), stride)));
}
