// Reads and verifies the dialect's attributes.

#include "kdsl/Dialect/Attributes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;
using namespace kdsl::ir;

bool kdsl::ir::isKernel(func::FuncOp function) {
  return function->hasAttr(waveSizeName);
}

unsigned kdsl::ir::getWaveSize(Operation *op) {
  for (; op; op = op->getParentOp())
    if (auto size = op->getAttrOfType<IntegerAttr>(waveSizeName))
      return size.getInt();
  // A function that no front end has made, as in `kdsl-opt`.
  return 32;
}

unsigned kdsl::ir::getMaxGroupSize(Operation *kernel) {
  auto size = kernel->getAttrOfType<IntegerAttr>(maxGroupSizeName);
  return size ? size.getInt() : maxItemsPerGroup;
}

unsigned kdsl::ir::getGroupSize(Operation *kernel) {
  auto size = kernel->getAttrOfType<IntegerAttr>(groupSizeName);
  return size ? size.getInt() : 0;
}

unsigned kdsl::ir::getCopierThreads(Operation *kernel) {
  if (!kernel->hasAttr(tensorMapsName))
    return 0;
  return getMaxGroupSize(kernel) < 256 ? 32 : 128;
}

std::optional<unsigned> kdsl::ir::getGroupSide(Operation *kernel,
                                               Dimension dimension) {
  if (auto shape = kernel->getAttrOfType<DenseI32ArrayAttr>(groupShapeName))
    return shape[llvm::to_underlying(dimension)];
  return std::nullopt;
}

namespace {
/// What an attribute may stand on.
enum class Place { Kernel, Pointer, Integer, Access, Array, Barrier, Other };

struct Rule {
  StringRef name;
  Place place;
  /// Completes "must be".
  StringRef requirement;
  bool (*accepts)(Attribute);
};
} // namespace

static StringRef describe(Place place) {
  constexpr StringRef names[] = {
      "a function",        "a pointer parameter",     "an integer parameter",
      "a load or a store", "a shared or local array", "a barrier"};
  return names[llvm::to_underlying(place)];
}

/// 0 for anything but a positive integer of an ordinary size.
static int64_t asPositive(Attribute value) {
  auto integer = dyn_cast<IntegerAttr>(value);
  if (!integer || !integer.getType().isSignlessInteger())
    return 0;
  return std::max<int64_t>(integer.getValue().trySExtValue().value_or(0), 0);
}

static bool isWaveSize(Attribute value) {
  return asPositive(value) == 32 || asPositive(value) == 64;
}

static bool isGroupSize(Attribute value) {
  return asPositive(value) && asPositive(value) <= maxItemsPerGroup;
}

static bool isPowerOfTwo(Attribute value) {
  return llvm::isPowerOf2_64(asPositive(value));
}

static bool isGroupShape(Attribute value) {
  auto sides = dyn_cast<DenseI32ArrayAttr>(value);
  int64_t items = 1;
  return sides && sides.size() == 3 &&
         llvm::all_of(sides.asArrayRef(), [&](int32_t side) {
           return side > 0 && (items *= side) <= maxItemsPerGroup;
         });
}

static bool isShape(Attribute value) {
  auto extents = dyn_cast<DenseI64ArrayAttr>(value);
  return extents && llvm::all_of(extents.asArrayRef(),
                                 [](int64_t extent) { return extent >= 0; });
}

template <typename Element>
static bool isArrayOf(Attribute value) {
  auto array = dyn_cast<ArrayAttr>(value);
  return array && llvm::all_of(array, llvm::IsaPred<Element>);
}

template <typename T>
static bool is(Attribute value) {
  return isa<T>(value);
}

static constexpr Rule rules[] = {
    {waveSizeName, Place::Kernel, "32 or 64", isWaveSize},
    {maxGroupSizeName, Place::Kernel, "from 1 to 1024", isGroupSize},
    {groupSizeName, Place::Kernel, "from 1 to 1024", isGroupSize},
    {groupShapeName, Place::Kernel,
     "three sides of a group of at most 1024 items", isGroupShape},
    {smallLaunchName, Place::Kernel, "without a value", is<UnitAttr>},
    {splitsElementsName, Place::Kernel, "without a value", is<UnitAttr>},
    {wordIdsName, Place::Kernel, "without a value", is<UnitAttr>},
    {tensorMapsName, Place::Kernel, "an array of strings",
     isArrayOf<StringAttr>},
    {arrayNameName, Place::Pointer, "a string", is<StringAttr>},
    {multipleName, Place::Integer, "a power of two", isPowerOfTwo},
    {workDimName, Place::Integer, "without a value", is<UnitAttr>},
    {reportSitesName, Place::Pointer, "an array of dictionaries",
     isArrayOf<DictionaryAttr>},
    {checkSitesName, Place::Pointer, "an array of named locations",
     isArrayOf<NameLoc>},
    {alignmentName, Place::Access, "a power of two", isPowerOfTwo},
    {arrayShapeName, Place::Array, "an array<i64> of extents", isShape},
    {dynamicArrayName, Place::Array, "without a value", is<UnitAttr>},
    {uniformBarrierName, Place::Barrier, "without a value", is<UnitAttr>},
    {uncheckedArrayName, Place::Array, "without a value", is<UnitAttr>},
    {hiddenBarrierName, Place::Barrier, "without a value", is<UnitAttr>}};

static LogicalResult verifyAt(Operation *op, Place place,
                              NamedAttribute attribute) {
  StringRef name = attribute.getName();
  const Rule *rule = std::ranges::find(rules, name, &Rule::name);
  if (rule == std::end(rules)) {
    auto distance = [&](const Rule &each) {
      return each.name.edit_distance(name);
    };
    return op->emitOpError()
           << "has the unknown attribute '" << name << "'; the nearest is '"
           << std::ranges::min(rules, {}, distance).name << "'";
  }
  if (rule->place != place &&
      !(name == alignmentName && isa<SharedArrayOp>(op)))
    return op->emitOpError()
           << "'" << name << "' belongs on " << describe(rule->place);
  if (!rule->accepts(attribute.getValue()))
    return op->emitOpError()
           << "'" << name << "' must be " << rule->requirement;
  return success();
}

LogicalResult KdslDialect::verifyOperationAttribute(Operation *op,
                                                    NamedAttribute attribute) {
  auto function = dyn_cast<func::FuncOp>(op);
  if (function && attribute.getName() == waveSizeName &&
      function.getNumResults() != 0)
    return op->emitOpError("is a kernel, so it cannot return a value");
  Place place = isa<FunctionOpInterface>(op)           ? Place::Kernel
                : isa<LoadOp, StoreOp>(op)             ? Place::Access
                : isa<SharedArrayOp, LocalArrayOp>(op) ? Place::Array
                : isa<BarrierOp, gpu::BarrierOp>(op)   ? Place::Barrier
                                                       : Place::Other;
  return verifyAt(op, place, attribute);
}

LogicalResult KdslDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                    unsigned index,
                                                    NamedAttribute attribute) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function || index >= function.getNumArguments())
    return verifyAt(op, Place::Other, attribute);
  Type type = function.getArgumentTypes()[index];
  Place place = isa<PointerType, LLVM::LLVMPointerType>(type) ? Place::Pointer
                : type.isInteger()                            ? Place::Integer
                                                              : Place::Other;
  return verifyAt(op, place, attribute);
}

LogicalResult
KdslDialect::verifyRegionResultAttribute(Operation *op, unsigned, unsigned,
                                         NamedAttribute attribute) {
  return verifyAt(op, Place::Other, attribute);
}
