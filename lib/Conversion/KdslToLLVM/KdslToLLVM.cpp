// Patterns for memory and arithmetic.

#include "kdsl/Conversion/KdslToLLVM.h"
#include "kdsl/Dialect/Attributes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/FloatingPointMode.h"

using namespace mlir;
using namespace kdsl;

Value kdsl::callIntrinsic(ImplicitLocOpBuilder &b, StringRef name, Type result,
                          ValueRange arguments) {
  StringAttr callee = b.getStringAttr(name);
  if (result)
    return LLVM::CallIntrinsicOp::create(b, result, callee, arguments)
        .getResult(0);
  LLVM::CallIntrinsicOp::create(b, callee, arguments);
  return nullptr;
}

Value kdsl::castBits(ImplicitLocOpBuilder &b, Value value, Type type) {
  return value.getType() == type ? value
                                 : LLVM::BitcastOp::create(b, type, value);
}

Value kdsl::getWord(ImplicitLocOpBuilder &b, int64_t value) {
  return LLVM::ConstantOp::create(b, b.getI32Type(), value);
}

/// A type of `bytes` bytes. LLVM keeps an array of integers in registers more
/// readily than one of bytes.
static Type getElementType(Builder &b, uint64_t bytes) {
  uint64_t unit = llvm::MinAlign(bytes, 8);
  Type word = b.getIntegerType(unit * 8);
  return unit == bytes ? word : LLVM::LLVMArrayType::get(word, bytes / unit);
}

/// An empty array gets one element, so that it has an address.
template <typename ArrayOp>
static Type getStorageType(Builder &b, ArrayOp array) {
  return LLVM::LLVMArrayType::get(getElementType(b, array.getElementSize()),
                                  std::max<uint64_t>(array.getCount(), 1));
}

static unsigned getAlignment(Operation *op, unsigned usual) {
  auto known = op->getAttrOfType<IntegerAttr>(ir::alignmentName);
  return known ? known.getInt() : usual;
}

/// Both vendors take an external array of no size for what a launch adds.
static LLVM::GlobalOp getDynamicMemory(ImplicitLocOpBuilder &outside,
                                       unsigned addressSpace) {
  for (auto global : outside.getBlock()->getOps<LLVM::GlobalOp>())
    if (global.getLinkage() == LLVM::Linkage::External)
      return global;
  return LLVM::GlobalOp::create(
      outside, LLVM::LLVMArrayType::get(outside.getI8Type(), 0),
      /*isConstant=*/false, LLVM::Linkage::External, "kdsl$dynamic",
      Attribute(), ir::SharedArrayOp::alignment, addressSpace);
}

/// `serial` keeps apart arrays of one name; no identifier holds a period.
static Value lowerSharedArray(ImplicitLocOpBuilder &b, ir::SharedArrayOp op,
                              unsigned addressSpace, unsigned serial) {
  ImplicitLocOpBuilder outside = b;
  outside.setInsertionPoint(op->getParentOp());
  if (ir::isDynamic(op))
    return LLVM::AddressOfOp::create(b,
                                     getDynamicMemory(outside, addressSpace));
  auto global = LLVM::GlobalOp::create(
      outside, getStorageType(b, op), /*isConstant=*/false,
      LLVM::Linkage::Internal,
      ("shared." + op.getName() + "." + Twine(serial)).str(), Attribute(),
      getAlignment(op, ir::SharedArrayOp::alignment), addressSpace);
  return LLVM::AddressOfOp::create(b, global);
}

static Value lowerLocalArray(ImplicitLocOpBuilder &b, ir::LocalArrayOp op,
                             Type pointer) {
  // LLVM gives a fixed place only to what the entry block allocates.
  Block &entry = op->getParentRegion()->front();
  if (op->getBlock() != &entry)
    b.setInsertionPointToStart(&entry);
  return LLVM::AllocaOp::create(b, pointer, getStorageType(b, op),
                                LLVM::ConstantOp::create(b, b.getI32Type(), 1),
                                ir::LocalArrayOp::alignment);
}

static Value lowerOffset(ImplicitLocOpBuilder &b, ir::OffsetOp op,
                         ir::OffsetOp::Adaptor in) {
  return LLVM::GEPOp::create(
      b, in.getBase().getType(), getElementType(b, op.getElementSize()),
      in.getBase(), ValueRange(in.getCount()), LLVM::GEPNoWrapFlags::inbounds);
}

/// The constant that holds `table`, beside the function that `user` is in.
static LLVM::GlobalOp getTable(Operation *user, DenseIntElementsAttr table,
                               unsigned addressSpace) {
  Operation *function = user->getParentOfType<FunctionOpInterface>();
  unsigned serial = 0;
  for (auto global : function->getBlock()->getOps<LLVM::GlobalOp>()) {
    if (global.getValueOrNull() == table)
      return global;
    ++serial;
  }
  ImplicitLocOpBuilder b(user->getLoc(), function);
  return LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(table.getElementType(), table.size()),
      /*isConstant=*/true, LLVM::Linkage::Internal,
      "table." + std::to_string(serial), table,
      getByteSize(table.getElementType()), addressSpace);
}

static Value lowerLookup(ImplicitLocOpBuilder &b, ir::LookupOp op, Value index,
                         unsigned addressSpace) {
  auto table = cast<DenseIntElementsAttr>(op.getTable());
  Type element = table.getElementType();
  Value base = LLVM::AddressOfOp::create(b, getTable(op, table, addressSpace));
  auto lanes = dyn_cast<VectorType>(index.getType());
  auto constant = [&](IntegerAttr value) -> Value {
    TypedAttr shaped = value;
    if (lanes)
      shaped = DenseElementsAttr::get(lanes.clone(value.getType()),
                                      Attribute(value));
    return LLVM::ConstantOp::create(b, shaped);
  };
  // On the CPU, an inactive lane's index may be poison.
  if (lanes)
    index = LLVM::FreezeOp::create(b, index);
  index = LLVM::UMinOp::create(b, index,
                               constant(b.getI64IntegerAttr(table.size() - 1)));
  Value address = LLVM::GEPOp::create(
      b, lanes ? lanes.clone(base.getType()) : base.getType(), element, base,
      ValueRange(index), LLVM::GEPNoWrapFlags::inbounds);
  if (lanes)
    return LLVM::masked_gather::create(
        b, op.getType(), address, constant(b.getIntegerAttr(b.getI1Type(), 1)),
        ValueRange(), getByteSize(element));
  auto load = LLVM::LoadOp::create(b, element, address, getByteSize(element));
  load.setInvariant(true);
  return load;
}

static Value lowerLoad(ImplicitLocOpBuilder &b, ir::LoadOp op,
                       ir::LoadOp::Adaptor in) {
  return LLVM::LoadOp::create(b, op.getType(), in.getAddress(),
                              getAlignment(op, getByteSize(op.getType())));
}

static Value lowerStore(ImplicitLocOpBuilder &b, ir::StoreOp op,
                        ir::StoreOp::Adaptor in) {
  LLVM::StoreOp::create(b, in.getValue(), in.getAddress(),
                        getAlignment(op, getByteSize(in.getValue().getType())));
  return nullptr;
}

static Value lowerFloatToInt(ImplicitLocOpBuilder &b, ir::FloatToIntOp op,
                             ir::FloatToIntOp::Adaptor in) {
  bool isSigned = op.getSignedness() == ir::Signedness::Signed;
  Value value = in.getValue();
  if (getByteSize(value.getType()) == 2)
    value = LLVM::FPExtOp::create(b, b.getF32Type(), value);
  return callIntrinsic(b, isSigned ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                       op.getType(), value);
}

/// Constraints know no floats of 16 bits, so those go as integers.
static Value lowerAssembly(ImplicitLocOpBuilder &b, ir::AssemblyOp op,
                           ir::AssemblyOp::Adaptor in) {
  auto inRegister = [&](Type type) {
    return getByteSize(type) == 2 ? b.getI16Type() : type;
  };
  SmallVector<Value> operands;
  for (Value argument : in.getArguments())
    operands.push_back(castBits(b, argument, inRegister(argument.getType())));
  auto call = LLVM::InlineAsmOp::create(
      b, inRegister(op.getType()), operands, op.getText(), op.getConstraints(),
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  return castBits(b, call.getRes(), op.getType());
}

static Value lowerIsInf(ImplicitLocOpBuilder &b, math::IsInfOp op,
                        math::IsInfOp::Adaptor in) {
  return LLVM::IsFPClass::create(b, op.getType(), in.getOperand(), llvm::fcInf);
}

void kdsl::populateKdslToLLVMPatterns(LLVMTypeConverter &converter,
                                      RewritePatternSet &patterns,
                                      const MemoryModel &model) {
  auto convertPointer = [&model](ir::PointerType type) {
    return LLVM::LLVMPointerType::get(
        type.getContext(),
        model.addressSpaces[static_cast<size_t>(type.getSpace())]);
  };
  converter.addConversion(convertPointer);

  addLowering<ir::SharedArrayOp>(
      converter, patterns, CommonRank,
      [=, serial = 0U](auto &b, ir::SharedArrayOp op, auto) mutable {
        return lowerSharedArray(
            b, op, convertPointer(op.getType()).getAddressSpace(), serial++);
      });
  addLowering<ir::LocalArrayOp>(
      converter, patterns, CommonRank, [=](auto &b, ir::LocalArrayOp op, auto) {
        return lowerLocalArray(b, op, convertPointer(op.getType()));
      });
  addLowering<ir::OffsetOp>(converter, patterns, CommonRank, lowerOffset);
  addLowering<ir::AddressOp>(
      converter, patterns, CommonRank, [](auto &b, auto, auto in) -> Value {
        return LLVM::PtrToIntOp::create(b, b.getI64Type(), in.getPointer());
      });
  addLowering<ir::LookupOp>(
      converter, patterns, CommonRank,
      [&model](auto &b, ir::LookupOp op, auto in) {
        return lowerLookup(b, op, in.getIndex(),
                           model.addressSpaces[size_t(ir::Space::Global)]);
      });
  addLowering<ir::LoadOp>(converter, patterns, CommonRank, lowerLoad);
  addLowering<ir::StoreOp>(converter, patterns, CommonRank, lowerStore);
  addLowering<ir::FloatToIntOp>(converter, patterns, CommonRank,
                                lowerFloatToInt);
  addLowering<ir::BitReverseOp>(
      converter, patterns, CommonRank, [](auto &b, auto, auto in) -> Value {
        return LLVM::BitReverseOp::create(b, in.getValue());
      });
  addLowering<ir::AssemblyOp>(converter, patterns, CommonRank, lowerAssembly);
  addLowering<math::IsInfOp>(converter, patterns, CommonRank, lowerIsInf);
  populateAtomicsToLLVMPatterns(converter, patterns, model);

  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns,
                                       /*approximateLog1p=*/false, CommonRank);
}

/// Gives `function` what LLVM understands of `parameters`, the attributes of
/// the `gpu.func` that it came from. Upstream's pattern leaves them out.
static void restoreAttributes(LLVM::LLVMFuncOp function, ArrayAttr parameters) {
  for (auto [index, attributes] : llvm::enumerate(parameters))
    for (NamedAttribute attribute : cast<DictionaryAttr>(attributes))
      if (isa_and_present<LLVM::LLVMDialect>(attribute.getNameDialect()))
        function.setArgAttr(index, attribute.getName(), attribute.getValue());
}

LogicalResult kdsl::convertToLLVM(Operation *root, RewritePatternSet &&patterns,
                                  StringRef vendor) {
  Region &body = root->getRegion(0);
  DenseMap<StringAttr, ArrayAttr> parameters;
  for (auto kernel : body.getOps<gpu::GPUFuncOp>())
    parameters[kernel.getNameAttr()] = kernel.getArgAttrsAttr();

  ConversionTarget target(*root->getContext());
  target.addLegalDialect(LLVM::LLVMDialect::getDialectNamespace(), vendor);
  target.addLegalOp(root->getName());
  ConversionConfig config;
  config.allowPatternRollback = false;
  if (failed(applyFullConversion(root, target, std::move(patterns), config)))
    return failure();

  for (auto function : body.getOps<LLVM::LLVMFuncOp>())
    if (ArrayAttr attributes = parameters.lookup(function.getSymNameAttr()))
      restoreAttributes(function, attributes);
  return success();
}
