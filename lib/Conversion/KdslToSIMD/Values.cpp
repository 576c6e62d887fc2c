// Vectors and masks, and the ops that have no effects.

#include "SimdWave.h"

#include "kdsl/Conversion/KdslToLLVM.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;
using Values = SimdWave::Values;

static bool isVector(Value value) { return isa<VectorType>(value.getType()); }

SimdWave::SimdWave(func::FuncOp kernel, unsigned lanes, bool wavesAreRows,
                   const KdslToSIMDOptions &host)
    : WaveVectorizer(kernel, lanes, {Uniformity::Wave, wavesAreRows}),
      kernel(kernel), wavesAreRows(wavesAreRows), host(host),
      i32(b.getI32Type()), i64(b.getI64Type()),
      pointerType(b.getType<LLVM::LLVMPointerType>()) {
  kernel.walk([&](ir::CheckIndexOp) { checksIndices = true; });
}

Type SimdWave::getUniformType(Type type) {
  return isa<ir::PointerType>(type) ? pointerType : type;
}

Type SimdWave::getCarrierType(Type type) {
  return type.isBF16() ? b.getI16Type() : getUniformType(type);
}

Value SimdWave::castScalar(Value scalar, Type type) {
  if (scalar.getType().isInteger() && type.isInteger())
    return resize(scalar, type);
  return castBits(b, scalar, type);
}

VectorType SimdWave::getVectorType(Type element) const {
  return VectorType::get(lanes, element);
}

SmallVector<Type, 2> SimdWave::getPartTypes(Type type) {
  if (type.isInteger(1))
    return {maskType};
  return {getVectorType(getCarrierType(type))};
}

Values SimdWave::broadcast(Value scalar) {
  if (scalar.getType().isInteger(1))
    return {make<arith::ExtSIOp>(maskType, scalar)};
  Type type = getCarrierType(scalar.getType());
  return {
      make<vector::BroadcastOp>(getVectorType(type), castScalar(scalar, type))};
}

Value SimdWave::vote(ValueRange condition) {
  return make<arith::AndIOp>(mask, condition.front());
}

Values SimdWave::select(ValueRange condition, ValueRange chosen,
                        ValueRange other) {
  Value where = condition.front();
  if (isVector(chosen[0]))
    return {make<arith::SelectOp>(fromBits(where), chosen[0], other[0])};
  Value changes = make<arith::XOrIOp>(chosen[0], other[0]);
  return {make<arith::XOrIOp>(other[0], make<arith::AndIOp>(changes, where))};
}

/// An inactive lane may be poison, which must not spread to the whole mask.
Value SimdWave::toBits(Value vector) {
  return LLVM::BitcastOp::create(b, maskType,
                                 LLVM::FreezeOp::create(b, vector));
}

Value SimdWave::fromBits(Value bits) {
  if (auto cast = bits.getDefiningOp<LLVM::BitcastOp>())
    return cast.getArg();
  bool hasMaskRegisters = host.maskedBits == 8;
  if (hasMaskRegisters)
    return LLVM::BitcastOp::create(b, getVectorType(b.getI1Type()), bits);

  // LLVM would move the bits one by one. Here each lane tests its own.
  Value words = lanes > 32
                    ? make<LLVM::BitcastOp>(VectorType::get(2, i32), bits)
                    : make<vector::BroadcastOp>(VectorType::get(1, i32),
                                                resize(bits, i32));
  SmallVector<int64_t> word;
  SmallVector<int32_t> bit;
  for (unsigned lane : llvm::seq(lanes)) {
    word.push_back(lane / 32);
    bit.push_back(1U << lane % 32);
  }
  return isNonZero(make<arith::AndIOp>(
      make<vector::ShuffleOp>(words, words, word),
      arith::ConstantOp::create(b, b.getI32VectorAttr(bit))));
}

Value SimdWave::getVector(Value value) {
  Value part = getParts(value).front();
  if (!isVector(part))
    return fromBits(part);
  return castBits(b, part, getVectorType(getUniformType(value.getType())));
}

void SimdWave::defineVector(Value value, Value vector) {
  Type type = value.getType();
  if (!isVarying(value))
    define(
        value,
        castScalar(make<LLVM::ExtractElementOp>(vector, getFirstLane()), type));
  else if (type.isInteger(1))
    define(value, toBits(vector));
  else
    define(value, castBits(b, vector, getPartTypes(type).front()));
}

Value SimdWave::shapeLike(Value scalar, Value model) {
  if (isVector(scalar) || !isVector(model))
    return scalar;
  return make<vector::BroadcastOp>(getVectorType(scalar.getType()), scalar);
}

Value SimdWave::getLaneNumbers() {
  auto numbers = llvm::to_vector(llvm::seq<int32_t>(lanes));
  return arith::ConstantOp::create(b, b.getI32VectorAttr(numbers));
}

Value SimdWave::likely(Value condition) {
  if (matchPattern(condition, m_Constant()))
    return condition;
  return LLVM::ExpectOp::create(b, condition, constant(b.getI1Type(), 1));
}

Value SimdWave::apply(Operation *op, ValueRange operands) {
  Value result = op->getResult(0);
  Type type = getUniformType(result.getType());
  Values inputs(operands);
  if (auto vector = llvm::find_if(operands, isVector);
      vector != operands.end()) {
    type = getVectorType(type);
    for (Value &input : inputs)
      input = shapeLike(input, *vector);
  }

  if (auto offset = dyn_cast<ir::OffsetOp>(op)) {
    bool isLocal = offset.getType().getSpace() == ir::Space::Local;
    return advance(inputs[0], inputs[1],
                   offset.getElementSize() * (isLocal ? lanes : 1));
  }
  if (isa<ir::AddressOp>(op))
    return LLVM::PtrToIntOp::create(b, type, inputs[0]);
  if (auto conversion = dyn_cast<ir::FloatToIntOp>(op))
    return convertToInteger(conversion, inputs[0], type);

  Operation *copy = b.insert(op->cloneWithoutRegions());
  copy->setOperands(inputs);
  copy->getResult(0).setType(type);
  // Drop the no-overflow flags: inactive lanes may hold any value.
  if (isVarying(result) && isa<arith::ArithIntegerOverflowFlagsInterface>(copy))
    copy->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                       arith::IntegerOverflowFlags::none));
  SmallVector<Value, 1> folded;
  bool folds = isa<arith::ArithDialect>(op->getDialect()) &&
               succeeded(b.tryFold(copy, folded)) && !folded.empty();
  return folds ? folded.front() : copy->getResult(0);
}

void SimdWave::emitSeveral(Operation *op) {
  bool varies = isVarying(op->getResult(0));
  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(varies ? getVector(operand) : getUniform(operand));
  Operation *copy = b.insert(op->cloneWithoutRegions());
  copy->setOperands(operands);
  for (auto [result, made] : llvm::zip(op->getResults(), copy->getResults())) {
    if (varies)
      made.setType(getVectorType(result.getType()));
    varies ? defineVector(result, made) : define(result, made);
  }
}

void SimdWave::emitPure(Operation *op) {
  if (op->getNumResults() > 1)
    return emitSeveral(op);
  Value result = op->getResult(0);
  if (!isVarying(result)) {
    Values operands;
    for (Value operand : op->getOperands())
      operands.push_back(getUniform(operand));
    define(result,
           isId(op) ? computeId(op, constant(i32, 0)) : apply(op, operands));
    return;
  }

  deriveLine(op);
  noteRecomputable(op);
  if (isId(op))
    return defineVector(result, computeId(op, getLaneNumbers()));
  if (hasNoInstruction(op))
    return defineVector(result, emitWithoutInstruction(op));

  bool isLogic = result.getType().isInteger(1) &&
                 isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op);
  if (isLogic) {
    Values masks = {getParts(op->getOperand(0)).front(),
                    getParts(op->getOperand(1)).front()};
    return define(result, b.create(b.getLoc(), op->getName().getIdentifier(),
                                   masks, maskType)
                              ->getResult(0));
  }

  if (isa<arith::CmpIOp>(op) && lines.contains(result))
    return define(result, compareLine(cast<arith::CmpIOp>(op)));

  Values operands;
  for (Value operand : op->getOperands())
    operands.push_back(isVarying(operand) ? getVector(operand)
                                          : getUniform(operand));
  defineVector(result, apply(op, operands));
}

bool SimdWave::cannotEmit(Operation *op) {
  if (!isa_and_present<ir::KdslDialect>(op->getDialect()))
    return !isa<scf::IfOp, scf::WhileOp>(op) &&
           !op->hasTrait<OpTrait::IsTerminator>() &&
           !op->hasTrait<OpTrait::ConstantLike>() &&
           !(isMemoryEffectFree(op) && op->hasTrait<OpTrait::Elementwise>());
  if (isMemoryEffectFree(op))
    return !isId(op) && !op->hasTrait<OpTrait::Elementwise>() &&
           !isa<ir::AddressOp, ir::OffsetOp, ir::FloatToIntOp, ir::MathOp>(op);
  return !isa<ir::SharedArrayOp, ir::LocalArrayOp, ir::LoadOp, ir::StoreOp,
              ir::AtomicUpdateOp, ir::AtomicCasOp, ir::AtomicLoadOp,
              ir::AtomicStoreOp, ir::FenceOp, ir::BarrierOp, ir::WaveBarrierOp,
              ir::LockStepOp, ir::ExitOp, ir::BallotOp, ir::ActiveLanePermuteOp,
              ir::LanePushOp, ir::HostCallOp, ir::CheckIndexOp, ir::ProgressOp,
              ir::IdleOp>(op);
}

void SimdWave::emitLeaf(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ir::LoadOp load) { emitLoad(load); })
      .Case([&](ir::StoreOp store) { emitStore(store); })
      .Case<ir::AtomicUpdateOp, ir::AtomicCasOp, ir::AtomicLoadOp,
            ir::AtomicStoreOp>([&](auto) { emitAtomic(op); })
      .Case([&](ir::FenceOp fence) {
        // A group-scope fence needs no code, since one thread runs the group.
        if (fence.getScope() != ir::Scope::Group)
          LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst);
      })
      .Case([&](ir::ActiveLanePermuteOp permute) { emitPermute(permute); })
      .Case([&](ir::LanePushOp push) { emitLanePush(push); })
      .Case([&](ir::HostCallOp call) { emitHostCall(call); })
      .Case([&](ir::CheckIndexOp check) { emitIndexCheck(check); })
      .Case([&](ir::ProgressOp progress) { emitProgress(progress); })
      .Case([&](ir::IdleOp idle) {
        emitIdle(idle, wave.row,
                 make<arith::AddIOp>(wave.start, getFirstLane()));
      })
      // The lanes are always in lock step.
      .Case<ir::WaveBarrierOp, ir::LockStepOp>([](auto) {})
      .Default([&](Operation *) { emitPure(op); });
}
