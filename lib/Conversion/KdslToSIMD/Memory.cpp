// Loads, stores, atomics and calls to the host.
//
// Only this thread touches the group's shared and local memory, and there is
// room for a vector on either side of the shared arrays. So inactive lanes may
// read there, and write back what they read, which is faster than a masked
// instruction.

#include "SimdWave.h"

#include "kdsl/Conversion/KdslToLLVM.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::simd;
using Values = SimdWave::Values;

static ir::Space getSpace(Value pointer) {
  return cast<ir::PointerType>(pointer.getType()).getSpace();
}

uint64_t SimdWave::getSize(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.getNumElements() * getSize(vector.getElementType());
  return type.isIntOrFloat() ? llvm::divideCeil(type.getIntOrFloatBitWidth(), 8)
                             : sizeof(void *);
}

/// Not `inbounds`: an inactive lane may point anywhere.
Value SimdWave::advance(Value pointer, Value count, uint64_t size) {
  return LLVM::GEPOp::create(b, pointer.getType(),
                             LLVM::LLVMArrayType::get(b.getI8Type(), size),
                             pointer, ValueRange(count));
}

Value SimdWave::advance(Value pointer, uint64_t bytes) {
  return bytes ? advance(pointer, constant(i64, bytes), 1) : pointer;
}

Value SimdWave::load(Type type, Value pointer) {
  return LLVM::LoadOp::create(b, type, pointer,
                              getSize(getElementTypeOrSelf(type)));
}

void SimdWave::store(Value value, Value pointer) {
  LLVM::StoreOp::create(b, value, pointer,
                        getSize(getElementTypeOrSelf(value)));
}

void SimdWave::storeBlended(Value vector, Value pointer) {
  store(blend(mask, vector, load(vector.getType(), pointer)).front(), pointer);
}

/// Whether to use a masked load or store. Not for a run-time stride, which is
/// seldom contiguous, nor for a very long vector, whose masks bloat the code.
bool SimdWave::isWorthMasking(const Line &line, Type element) const {
  constexpr unsigned maxRegisters = 8;
  unsigned bits = element.getIntOrFloatBitWidth();
  return matchPattern(line.stride, m_Constant()) && host.maskedBits &&
         bits >= host.maskedBits &&
         bits * lanes <= maxRegisters * host.vectorBits;
}

/// Wide waves would need too much code for a stride that is perhaps dense.
bool SimdWave::isWorthUnrolling(const Line &line, Type element) const {
  APInt stride;
  if (!matchPattern(line.stride, m_ConstantInt(&stride)))
    return wavesAreRows;
  return !stride.isZero() && stride != getSize(element) && lanes <= 32;
}

Value SimdWave::isFullAnd(Value condition) {
  return likely(
      make<arith::AndIOp>(condition, compare(arith::CmpIPredicate::eq, mask,
                                             constant(maskType, -1))));
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

Value SimdWave::gather(ir::LoadOp op) {
  Type type = getCarrierType(op.getType());
  bool isLocal = getSpace(op.getAddress()) == ir::Space::Local;
  return forEachLane(op.getAddress(), type, [&](Value lane, ValueRange in) {
    return load(type, isLocal ? advance(in[0], lane, getSize(type)) : in[0]);
  });
}

Value SimdWave::gatherEvenly(Type type, const Line &line) {
  // Every other number, as of a complex array, is in two vectors. They overlap
  // by one, so that they end at the last lane's.
  if (APInt stride; matchPattern(line.stride, m_ConstantInt(&stride)) &&
                    stride == 2 * getSize(type)) {
    Value low = load(getVectorType(type), line.base);
    Value high =
        load(low.getType(), advance(line.base, (lanes - 1) * getSize(type)));
    SmallVector<int32_t> picks;
    for (unsigned lane : llvm::seq(lanes))
      picks.push_back(2 * lane + (2 * lane >= lanes));
    return LLVM::ShuffleVectorOp::create(b, low, high, picks);
  }
  Value vector = getPlaceholder(getVectorType(type)), address = line.base;
  for (unsigned lane : llvm::seq(lanes)) {
    vector = LLVM::InsertElementOp::create(b, vector, load(type, address),
                                           constant(i32, lane));
    address = advance(address, line.stride, 1);
  }
  return vector;
}

Value SimdWave::loadLocal(ir::LoadOp op) {
  if (isVarying(op.getAddress()))
    return gather(op);
  return load(getPartTypes(op.getType()).front(), getUniform(op.getAddress()));
}

Value SimdWave::loadVarying(ir::LoadOp op) {
  std::optional<Line> line = getLine(op.getAddress());
  if (!line)
    return gather(op);
  Type type = getCarrierType(op.getType());
  VectorType vectorType = getVectorType(type);
  auto irregular = [&] { return Values{gather(op)}; };
  auto even = [&] { return Values{gatherEvenly(type, *line)}; };
  auto scattered = [&] {
    return isWorthUnrolling(*line, type)
               ? branch(isFullAnd(line->holds), even, irregular)
               : irregular();
  };
  if (matchPattern(line->stride, m_Zero())) {
    auto once = [&] { return broadcast(load(type, line->base)); };
    return branch(likely(line->holds), once, scattered).front();
  }

  Value isDense = hasStride(*line, getSize(type));
  auto whole = [&] { return Values{load(vectorType, line->base)}; };
  if (getSpace(op.getAddress()) == ir::Space::Shared)
    return branch(likely(isDense), whole, scattered).front();

  auto masked = [&] {
    return Values{
        LLVM::MaskedLoadOp::create(b, vectorType, line->base, fromBits(mask),
                                   getPlaceholder(vectorType), getSize(type))};
  };
  auto partial = [&] {
    return isWorthMasking(*line, type) ? branch(isDense, masked, scattered)
                                       : scattered();
  };
  return branch(isFullAnd(isDense), whole, partial).front();
}

void SimdWave::emitLoad(ir::LoadOp op) {
  if (getSpace(op.getAddress()) == ir::Space::Local)
    defineVector(op, loadLocal(op));
  else if (isVarying(op))
    defineVector(op, loadVarying(op));
  else
    define(op, load(op.getType(), getUniform(op.getAddress())));
}

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

void SimdWave::scatter(ir::StoreOp op) {
  bool isLocal = getSpace(op.getAddress()) == ir::Space::Local;
  uint64_t size = getSize(op.getValue().getType());
  forEachLane(op->getOperands(), nullptr, [&](Value lane, ValueRange in) {
    store(in[0], isLocal ? advance(in[1], lane, size) : in[1]);
    return nullptr;
  });
}

void SimdWave::scatterEvenly(Value vector, const Line &line) {
  Value address = line.base;
  for (unsigned lane : llvm::seq(lanes)) {
    store(make<LLVM::ExtractElementOp>(vector, constant(i32, lane)), address);
    address = advance(address, line.stride, 1);
  }
}

void SimdWave::emitStore(ir::StoreOp op) {
  Value value = op.getValue(), address = op.getAddress();
  ir::Space space = getSpace(address);
  if (!isVarying(address) && space == ir::Space::Local) {
    // Under uniform control flow inactive lanes never read again, so no blend.
    if (uniformity.ofControl(*op->getParentRegion()) == Uniformity::Varying)
      return storeBlended(getParts(value).front(), getUniform(address));
    return store(getParts(value).front(), getUniform(address));
  }
  if (!isVarying(address) && !isVarying(value))
    return store(getUniform(value), getUniform(address));
  std::optional<Line> line = getLine(address);
  if (!line || space == ir::Space::Local)
    return scatter(op);

  storeAlong(op, *line);
}

void SimdWave::storeAlong(ir::StoreOp op, const Line &line) {
  Type type = getCarrierType(op.getValue().getType());
  bool isShared = getSpace(op.getAddress()) == ir::Space::Shared;
  Value vector = getParts(op.getValue()).front();
  Value isDense = hasStride(line, getSize(type));
  auto irregular = [&] { scatter(op); };
  auto scattered = [&] {
    if (!isWorthUnrolling(line, type))
      return irregular();
    doEither(
        isFullAnd(line.holds), [&] { scatterEvenly(vector, line); }, irregular);
  };
  auto masked = [&] {
    if (isShared)
      return storeBlended(vector, line.base);
    LLVM::MaskedStoreOp::create(b, vector, line.base, fromBits(mask),
                                getSize(type));
  };
  auto partial = [&] {
    if (!isShared && !isWorthMasking(line, type))
      return scattered();
    doEither(likely(isDense), masked, scattered);
  };
  doEither(isFullAnd(isDense), [&] { store(vector, line.base); }, partial);
}

//===----------------------------------------------------------------------===//
// Atomics and the host
//===----------------------------------------------------------------------===//

void SimdWave::emitAtomic(Operation *op) {
  bool isShared = getSpace(op->getOperand(0)) == ir::Space::Shared;
  bool hasResult = !op->use_empty();
  if (hasResult && !isShared)
    stopWaitingIfFailed(op);
  Value results = forEachLane(
      op->getOperands(), hasResult ? op->getResult(0).getType() : Type(),
      [&](Value, ValueRange operands) {
        return lowerAtomic(b, op, operands, isShared ? "singlethread" : "");
      });
  if (hasResult)
    define(op->getResult(0), results);
}

void SimdWave::emitHostCall(ir::HostCallOp op) {
  llvm::SaveAndRestore restore(mask);
  if (op.getPerWave())
    mask = make<arith::AndIOp>(
        mask, make<arith::SubIOp>(constant(maskType, 0), mask));
  forEachLane(op->getOperands(), nullptr, [&](Value, ValueRange in) {
    auto type = LLVM::LLVMFunctionType::get(
        b.getType<LLVM::LLVMVoidType>(),
        llvm::to_vector(in.drop_front().getTypes()));
    Values operands(in);
    operands[0] = LLVM::IntToPtrOp::create(b, pointerType, in[0]);
    LLVM::CallOp::create(b, type, operands);
    return nullptr;
  });
}
