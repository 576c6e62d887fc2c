#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Analysis/Uniformity.h"
#include "kdsl/Conversion/Passes.h"
#include "kdsl/Dialect/Attributes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace kdsl {
#define GEN_PASS_DEF_KDSLTOGPU
#include "kdsl/Conversion/ConversionPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;
using ir::Dimension;

/// Neither HIP nor CUDA launches more groups along one dimension.
static constexpr int64_t maxGroups = std::numeric_limits<int32_t>::max();

namespace {
/// Builds ids and sizes as i64, by arithmetic in which they cannot overflow.
class IdBuilder {
public:
  IdBuilder(func::FuncOp kernel, Operation *op)
      : kernel(kernel), b(op->getLoc(), op) {}

  Value localId(Dimension d) {
    unsigned side = ir::getGroupSide(kernel, d).value_or(ir::maxItemsPerGroup);
    if (side == 1)
      return constant(0);
    unsigned copiers = ir::getCopierThreads(kernel);
    Value id = read<gpu::ThreadIdOp>(d, side + copiers);
    return copiers ? arith::AndIOp::create(b, id, constant(side - 1)) : id;
  }
  Value localSize(Dimension d) {
    if (std::optional<unsigned> side = ir::getGroupSide(kernel, d))
      return constant(*side);
    return read<gpu::BlockDimOp>(d, ir::maxItemsPerGroup);
  }
  Value groupId(Dimension d) { return read<gpu::BlockIdOp>(d, maxGroups); }
  Value numGroups(Dimension d) { return read<gpu::GridDimOp>(d, maxGroups); }

  Value globalId(Dimension d) {
    Value group = groupId(d);
    return nest(group, d, localId(d), itemCountType());
  }

  Value globalSize(Dimension d) {
    Value groups = numGroups(d);
    return nest(groups, d, nullptr, itemCountType());
  }

  /// The hardware's waves may be wider than the kernel's.
  Value laneId() {
    unsigned lanes = ir::getWaveSize(kernel);
    bool wavesAreRows =
        ir::getGroupSide(kernel, Dimension::X).value_or(1) % lanes == 0;
    Value lane = wavesAreRows
                     ? localId(Dimension::X)
                     : widen(gpu::LaneIdOp::create(b, b.getIndexAttr(64)));
    return arith::AndIOp::create(b, lane, constant(lanes - 1));
  }

  Value waveId() {
    Value item = localId(Dimension::Z);
    for (Dimension d : {Dimension::Y, Dimension::X})
      item = nest(item, d, localId(d), b.getI32Type());
    return arith::DivUIOp::create(b, item, constant(ir::getWaveSize(kernel)));
  }

private:
  static constexpr auto exact =
      arith::IntegerOverflowFlags::nsw | arith::IntegerOverflowFlags::nuw;

  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 64);
  }

  /// The narrowest that holds the items along one dimension of a launch.
  Type itemCountType() {
    bool fitsWord = kernel->hasAttr(ir::wordIdsName) ||
                    kernel->hasAttr(ir::smallLaunchName);
    return b.getIntegerType(fitsWord ? 32 : 64);
  }

  /// `outer * localSize(d) + inner`, computed in `type`. `inner` may be null.
  Value nest(Value outer, Dimension d, Value inner, Type type) {
    bool isNarrow = type != outer.getType();
    auto operand = [&](Value value) {
      return isNarrow ? arith::TruncIOp::create(b, type, value) : value;
    };
    auto flags = isNarrow ? arith::IntegerOverflowFlags::nuw : exact;
    Value size = operand(localSize(d));
    Value sum = arith::MulIOp::create(b, operand(outer), size, flags);
    if (inner)
      sum = arith::AddIOp::create(b, sum, operand(inner), flags);
    return isNarrow ? arith::ExtUIOp::create(b, b.getI64Type(), sum) : sum;
  }

  template <typename GpuOp>
  Value read(Dimension d, int64_t bound) {
    constexpr std::array dimensions = {gpu::Dimension::x, gpu::Dimension::y,
                                       gpu::Dimension::z};
    return widen(GpuOp::create(b, dimensions[static_cast<size_t>(d)],
                               b.getIndexAttr(bound)));
  }

  Value widen(Value index) {
    return arith::IndexCastUIOp::create(b, b.getI64Type(), index);
  }

  func::FuncOp kernel;
  ImplicitLocOpBuilder b;
};
} // namespace

/// What `op` is in terms of `gpu`, or null if it is no id or size.
static Value convertId(func::FuncOp kernel, Operation *op) {
  IdBuilder ids(kernel, op);
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](ir::LocalIdOp id) { return ids.localId(id.getDimension()); })
      .Case([&](ir::GroupIdOp id) { return ids.groupId(id.getDimension()); })
      .Case([&](ir::GlobalIdOp id) { return ids.globalId(id.getDimension()); })
      .Case([&](ir::LocalSizeOp n) { return ids.localSize(n.getDimension()); })
      .Case([&](ir::NumGroupsOp n) { return ids.numGroups(n.getDimension()); })
      .Case(
          [&](ir::GlobalSizeOp n) { return ids.globalSize(n.getDimension()); })
      .Case([&](ir::LaneIdOp) { return ids.laneId(); })
      .Case([&](ir::WaveIdOp) { return ids.waveId(); })
      .Default(Value());
}

static void markUniformBarriers(func::FuncOp kernel) {
  if (kernel.walk([](ir::ExitOpInterface) { return WalkResult::interrupt(); })
          .wasInterrupted())
    return;
  std::optional<UniformityAnalysis> uniformity;
  kernel.walk([&](ir::BarrierOp barrier) {
    if (barrier->getParentOp() != kernel) {
      if (!uniformity)
        uniformity.emplace(kernel, UniformityOptions{Uniformity::Wave});
      if (uniformity->ofControl(*barrier->getParentRegion()) !=
          Uniformity::Group)
        return;
    }
    barrier->setAttr(ir::uniformBarrierName,
                     UnitAttr::get(kernel.getContext()));
  });
}

static void convertOp(func::FuncOp kernel, Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  if (isa<ir::BarrierOp>(op))
    gpu::BarrierOp::create(b)->setDiscardableAttrs(op->getAttrDictionary());
  else if (isa<func::ReturnOp>(op))
    gpu::ReturnOp::create(b);
  else if (Value id = convertId(kernel, op))
    op->getResult(0).replaceAllUsesWith(id);
  else
    return;
  op->erase();
}

static bool returnsValue(Operation *op) {
  return isa<func::ReturnOp>(op) && op->getNumOperands() != 0;
}

static void convertKernel(func::FuncOp kernel, gpu::GPUModuleOp module) {
  markUniformBarriers(kernel);
  auto b = ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), module.getBody());
  auto function =
      gpu::GPUFuncOp::create(b, kernel.getName(), kernel.getFunctionType());
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  for (StringRef name : {ir::maxGroupSizeName, ir::tensorMapsName})
    if (Attribute value = kernel->getAttr(name))
      function->setAttr(name, value);
  function.setArgAttrsAttr(kernel.getArgAttrsAttr());
  function.getBody().takeBody(kernel.getBody());
  function.walk([&](Operation *op) { convertOp(kernel, op); });
  kernel.erase();
}

namespace {
struct KdslToGPU : kdsl::impl::KdslToGPUBase<KdslToGPU> {
  void runOnOperation() override {
    ModuleOp top = getOperation();
    auto b = ImplicitLocOpBuilder::atBlockEnd(top.getLoc(), top.getBody());
    auto module = gpu::GPUModuleOp::create(b, "kernels");
    for (auto kernel : llvm::make_early_inc_range(top.getOps<func::FuncOp>())) {
      if (kernel.isExternal())
        continue;
      if (failed(requireKernelForm(kernel, *this, returnsValue)))
        return signalPassFailure();
      convertKernel(kernel, module);
    }
  }
};
} // namespace
