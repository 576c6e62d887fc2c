// Much of this is inline PTX. Upstream's op for wgmma takes no factor from
// registers, and its wait does not depend on the sums. ptxas keeps a copy's
// operands in uniform registers only if `elect.sync` guards the copy directly.

#include "HopperToNVVM.h"

#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Runtime/ABI/Internal/Ptx.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace kdsl;
using llvm::formatv;

namespace {
/// Inline PTX that may touch any memory. Outputs come first.
class Assembly {
public:
  explicit Assembly(ImplicitLocOpBuilder &b) : b(b) {}

  /// These give the operands' names. Each output starts as its `initial` value,
  /// if there are any.
  std::string outputs(TypeRange types, ValueRange initial);
  std::string input(Value value);
  SmallVector<Value> emit(const Twine &text);

private:
  std::string nextName() const { return "$" + std::to_string(rules.size()); }

  ImplicitLocOpBuilder &b;
  SmallVector<Type> results;
  SmallVector<Value> operands;
  SmallVector<std::string> rules;
};
} // namespace

std::string Assembly::outputs(TypeRange types, ValueRange initial) {
  SmallVector<std::string> names;
  for (Type type : types) {
    names.push_back(nextName());
    rules.push_back(type.isF32() ? "=f" : "=r");
    results.push_back(type);
  }
  for (auto [number, value] : llvm::enumerate(initial)) {
    rules.push_back(std::to_string(number));
    operands.push_back(value);
  }
  return llvm::join(names, ", ");
}

std::string Assembly::input(Value value) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(value.getType());
  bool isGeneric = pointer && pointer.getAddressSpace() == 0;
  if (pointer && !isGeneric)
    value = LLVM::PtrToIntOp::create(b, b.getI32Type(), value);
  std::string name = nextName();
  rules.push_back(isGeneric ? "l" : "r");
  operands.push_back(value);
  return name;
}

SmallVector<Value> Assembly::emit(const Twine &text) {
  rules.push_back("~{memory}");
  SmallVector<Type> type = results;
  if (results.size() > 1)
    type = {LLVM::LLVMStructType::getLiteral(b.getContext(), results)};
  auto op = LLVM::InlineAsmOp::create(
      b, type, operands, ("{ " + text + " }").str(), llvm::join(rules, ","),
      /*has_side_effects=*/true, /*is_align_stack=*/false,
      LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr());
  if (results.size() < 2)
    return op->getResults();
  return llvm::map_to_vector(
      llvm::seq(results.size()), [&](int64_t i) -> Value {
        return LLVM::ExtractValueOp::create(b, op.getRes(), i);
      });
}

//===----------------------------------------------------------------------===//
// Roles
//===----------------------------------------------------------------------===//

static FunctionOpInterface kernelOf(Operation *op) {
  return op->getParentOfType<FunctionOpInterface>();
}

static size_t countTensorMaps(Operation *kernel) {
  auto maps = kernel->getAttrOfType<ArrayAttr>(ir::tensorMapsName);
  return maps ? maps.size() : 0;
}

/// The word of valid maps has the place of one more.
static Value locateTensorMap(ImplicitLocOpBuilder &b, Operation *user,
                             size_t number) {
  Value all = kernelOf(user).getArguments().back();
  return LLVM::GEPOp::create(b, all.getType(), b.getI8Type(), all,
                             LLVM::GEPArg(number * rt::TensorMap::bytes));
}

static Value getThread(ImplicitLocOpBuilder &b) {
  return NVVM::ThreadIdXOp::create(b, b.getI32Type());
}

static std::string isFirst(StringRef thread) {
  return formatv(".reg .pred %first; setp.eq.u32 %first, {0}, 0; ", thread);
}

/// What each thread has at first, in the units of 8 that registers come in.
static unsigned getEntryRegisters(Operation *kernel) {
  return (1 << 16) /
         (ir::getMaxGroupSize(kernel) + ir::getCopierThreads(kernel)) / 8 * 8;
}

static bool tradesRegisters(Operation *kernel) {
  return ir::getCopierThreads(kernel) == 128;
}

/// The warp's first thread. The shuffle shows ptxas that a branch on this does
/// not divide the warp.
static Value getFirstThread(ImplicitLocOpBuilder &b) {
  return NVVM::ShflOp::create(b, b.getI32Type(), getWord(b, -1), getThread(b),
                              getWord(b, 0), getWord(b, 31),
                              NVVM::ShflKind::idx, UnitAttr());
}

/// The launch may let the kernel start before the one ahead of it has ended
/// ("programmatic dependent launch"). Up to here it has touched no global
/// memory.
static Value lowerSplit(ImplicitLocOpBuilder &b, ir::SplitRolesOp op,
                        ir::SplitRolesOp::Adaptor) {
  for (size_t number : llvm::seq(countTensorMaps(kernelOf(op)))) {
    Assembly code(b);
    std::string thread = code.input(getThread(b));
    code.emit(formatv("{0}@%first prefetch.tensormap [{1}];", isFirst(thread),
                      code.input(locateTensorMap(b, op, number))));
  }
  Assembly(b).emit("griddepcontrol.launch_dependents;");
  callIntrinsic(b, "llvm.nvvm.fence.proxy.async.shared_cta", nullptr, {});
  callIntrinsic(b, "llvm.nvvm.barrier.cta.sync.aligned.all", nullptr,
                getWord(b, 0));
  Assembly(b).emit("griddepcontrol.wait;");
  return LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::uge, getFirstThread(b),
                              getWord(b, ir::getMaxGroupSize(kernelOf(op))));
}

/// Only the first warp of the copier's warpgroup stays.
static Value lowerEnterRole(ImplicitLocOpBuilder &b, ir::EnterRoleOp op,
                            ir::EnterRoleOp::Adaptor) {
  Operation *kernel = kernelOf(op);
  if (!tradesRegisters(kernel))
    return nullptr;
  unsigned items = ir::getMaxGroupSize(kernel),
           atEntry = getEntryRegisters(kernel),
           ofCopier = items > 256 ? 32 : 40,
           ofItems = atEntry + (atEntry - ofCopier) * 128 / items;
  NVVM::SetMaxRegisterOp::create(b, op.getCopier() ? ofCopier : ofItems,
                                 op.getCopier()
                                     ? NVVM::SetMaxRegisterAction::decrease
                                     : NVVM::SetMaxRegisterAction::increase);
  if (op.getCopier()) {
    Assembly code(b);
    code.emit(formatv(".reg .pred %spare; setp.gt.u32 %spare, {0}, {1}; "
                      "@%spare exit;",
                      code.input(getFirstThread(b)), items));
  }
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Barriers and copies
//===----------------------------------------------------------------------===//

static constexpr StringRef electOne =
    ".reg .pred %one; elect.sync _|%one, -1; ";

static Value lowerInit(ImplicitLocOpBuilder &b, ir::InitMbarrierOp op,
                       ir::InitMbarrierOp::Adaptor in) {
  Assembly code(b);
  std::string thread = code.input(getThread(b));
  code.emit(formatv("{0}@%first mbarrier.init.shared::cta.b64 [{1}], {2};",
                    isFirst(thread), code.input(in.getBarrier()),
                    op.getCount()));
  return nullptr;
}

static Value lowerArrive(ImplicitLocOpBuilder &b, ir::ArriveOp,
                         ir::ArriveOp::Adaptor in) {
  Assembly code(b);
  code.emit(formatv("bar.warp.sync -1; {0}"
                    "@%one mbarrier.arrive.shared::cta.b64 _, [{1}];",
                    electOne, code.input(in.getBarrier())));
  return nullptr;
}

static Value lowerAwait(ImplicitLocOpBuilder &b, ir::AwaitOp,
                        ir::AwaitOp::Adaptor in) {
  Assembly code(b);
  std::string barrier = code.input(in.getBarrier());
  code.emit(
      formatv(".reg .pred %done; again: "
              "mbarrier.try_wait.parity.shared::cta.b64 %done, [{0}], {1}; "
              "@!%done bra.uni again;",
              barrier, code.input(in.getParity())));
  return nullptr;
}

static Value lowerFence(ImplicitLocOpBuilder &b, ir::AsyncFenceOp op,
                        ir::AsyncFenceOp::Adaptor) {
  return callIntrinsic(b,
                       op.getSpace() == ir::Space::Global
                           ? "llvm.nvvm.fence.proxy.async.global"
                           : "llvm.nvvm.fence.proxy.async.shared_cta",
                       nullptr, {});
}

static Value lowerHasMap(ImplicitLocOpBuilder &b, ir::HasTensorMapOp op,
                         ir::HasTensorMapOp::Adaptor) {
  Value valid = LLVM::LoadOp::create(
      b, b.getI32Type(), locateTensorMap(b, op, countTensorMaps(kernelOf(op))));
  return LLVM::TruncOp::create(
      b, b.getI1Type(),
      LLVM::LShrOp::create(b, valid, getWord(b, op.getMap())));
}

static Value lowerCopyBox(ImplicitLocOpBuilder &b, ir::CopyBoxOp op,
                          ir::CopyBoxOp::Adaptor in) {
  Assembly code(b);
  for (Value operand :
       {in.getTarget(), locateTensorMap(b, op, op.getMap()), in.getX(),
        in.getY(), in.getZ(), in.getW(), in.getBarrier()})
    code.input(operand);
  code.emit(
      electOne + "@%one mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [$6], " +
      Twine(op.getBytes()) +
      "; @%one cp.async.bulk.tensor.4d.shared::cluster.global"
      ".mbarrier::complete_tx::bytes [$0], [$1, {$2, $3, $4, $5}], [$6];");
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// What follows the factors: their scales, and whether they are transposed.
static std::string spellOptions(ir::WarpgroupMmaOp op) {
  StringRef instruction = op.getInstruction();
  std::string options = instruction.ends_with("s8") ? "" : ", 1, 1";
  if (!instruction.ends_with("f16"))
    return options;
  if (op.getLeft())
    options += op.getLeftTransposed() ? ", 1" : ", 0";
  return options + (op.getRightTransposed() ? ", 1" : ", 0");
}

static SmallVector<Value> lowerMma(ImplicitLocOpBuilder &b,
                                   ir::WarpgroupMmaOp op,
                                   ir::WarpgroupMmaOp::Adaptor in) {
  Assembly code(b);
  std::string sums = code.outputs(op.getResultTypes(), in.getSums());
  // A descriptor starts with the address, in units of 16 bytes.
  auto startOf = [&](Value address) {
    Value word = LLVM::PtrToIntOp::create(b, b.getI32Type(), address);
    return code.input(LLVM::AndOp::create(
        b, LLVM::LShrOp::create(b, word, getWord(b, 4)), getWord(b, 0x3fff)));
  };
  std::string left = in.getLeft() ? startOf(in.getLeft()) : "",
              right = startOf(in.getRight());
  std::string text =
      ".reg .b32 %low; .reg .b64 %left, %right; wgmma.fence.sync.aligned;";
  auto describe = [&](StringRef name, StringRef start, uint64_t descriptor) {
    text += formatv("\n\tadd.s32 %low, {0}, {1}; mov.b64 {2}, {{%low, {3}};",
                    start, uint32_t(descriptor), name, descriptor >> 32);
    return name.str();
  };
  for (auto [step, descriptor] : llvm::enumerate(op.getRightSteps())) {
    SmallVector<std::string> words;
    for (size_t i = 0; !in.getLeft() && i < 4; ++i)
      words.push_back(code.input(in.getLeftWords()[4 * step + i]));
    std::string factors =
        in.getLeft() ? describe("%left", left, (*op.getLeftSteps())[step])
                     : "{" + llvm::join(words, ", ") + "}";
    factors += ", " + describe("%right", right, descriptor);
    text += formatv(" wgmma.mma_async.sync.aligned.{0} {{{1}}, {2}, {3}{4};",
                    op.getInstruction(), sums, factors,
                    int(step > 0 || !op.getSums().empty()), spellOptions(op));
  }
  return code.emit(text + "\n\twgmma.commit_group.sync.aligned;");
}

static SmallVector<Value> lowerWait(ImplicitLocOpBuilder &b,
                                    ir::WarpgroupWaitOp op,
                                    ir::WarpgroupWaitOp::Adaptor in) {
  Assembly code(b);
  code.outputs(op.getResultTypes(), in.getSums());
  return code.emit("wgmma.wait_group.sync.aligned " + Twine(op.getPending()) +
                   ";");
}

/// `addLowering` for an op with any number of results.
template <typename Op, auto Lower>
static void addWideLowering(const LLVMTypeConverter &converter,
                            RewritePatternSet &patterns) {
  struct Pattern : OpConversionPattern<Op> {
    using OpConversionPattern<Op>::OpConversionPattern;

    LogicalResult
    matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                    ConversionPatternRewriter &rewriter) const override {
      ImplicitLocOpBuilder b(op.getLoc(), rewriter);
      rewriter.replaceOp(op, Lower(b, op, adaptor));
      return success();
    }
  };
  patterns.add<Pattern>(converter, patterns.getContext(), TargetRank);
}

void kdsl::prepareHopper(Operation *module, const LLVMTypeConverter &converter,
                         RewritePatternSet &patterns) {
  for (auto kernel : module->getRegion(0).getOps<gpu::GPUFuncOp>())
    if (countTensorMaps(kernel))
      (void)kernel.insertArgument(
          kernel.getNumArguments(),
          LLVM::LLVMPointerType::get(kernel.getContext()), nullptr,
          kernel.getLoc());

  auto hasMaps = [](Operation *op) {
    return countTensorMaps(kernelOf(op)) != 0;
  };
  addLowering<ir::SplitRolesOp>(converter, patterns, TargetRank, lowerSplit);
  addLowering<ir::EnterRoleOp>(converter, patterns, TargetRank, lowerEnterRole);
  addLowering<ir::InitMbarrierOp>(converter, patterns, TargetRank, lowerInit);
  addLowering<ir::ArriveOp>(converter, patterns, TargetRank, lowerArrive);
  addLowering<ir::AwaitOp>(converter, patterns, TargetRank, lowerAwait);
  addLowering<ir::AsyncFenceOp>(converter, patterns, TargetRank, lowerFence);
  addLowering<ir::HasTensorMapOp>(converter, patterns, TargetRank, lowerHasMap,
                                  hasMaps);
  addLowering<ir::CopyBoxOp>(converter, patterns, TargetRank, lowerCopyBox,
                             hasMaps);
  addWideLowering<ir::WarpgroupMmaOp, lowerMma>(converter, patterns);
  addWideLowering<ir::WarpgroupWaitOp, lowerWait>(converter, patterns);
}

void kdsl::finishHopper(LLVM::LLVMFuncOp kernel) {
  Builder b(kernel);
  // ptxas ignores `setmaxnreg` unless it knows what a thread starts with.
  if (tradesRegisters(kernel))
    kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                    b.getI32IntegerAttr(1));
  size_t count = countTensorMaps(kernel);
  if (count == 0)
    return;
  unsigned last = kernel.getNumArguments() - 1;
  kernel.setArgAttr(last, LLVM::LLVMDialect::getByValAttrName(),
                    TypeAttr::get(LLVM::LLVMArrayType::get(
                        b.getI8Type(), count * rt::TensorMap::bytes + 4)));
  kernel.setArgAttr(last, LLVM::LLVMDialect::getAlignAttrName(),
                    b.getI32IntegerAttr(rt::TensorMap::alignment));
  kernel.setArgAttr(last, NVVM::NVVMDialect::getGridConstantAttrName(),
                    b.getUnitAttr());
}
