// Shared and local arrays, atomics and fences.

#include "Define.h"

#include "../Semantics/Arrays.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Merge.h"

#include "kdsl/Dialect/Attributes.h"

namespace kdsl::frontend {

static SmallVector<Number> expectShape(Context &context, const Argument &shape,
                                       const Type &element) {
  const std::vector<Value> *items = itemsOf(shape.value);
  SmallVector<Number> extents;
  uint64_t bytes = element.size();
  for (const Value &item : items ? ArrayRef(*items) : shape.value) {
    Int128 extent = expectConstantInteger(context, {item, shape.range},
                                          "an array's extent");
    if (extent < 0)
      context.failAt(shape.range, diag::expected, "an array's extent",
                     "at least 0", toString(*item.number()));
    bytes = llvm::SaturatingMultiply<uint64_t>(
        bytes, std::clamp<Int128>(extent, 1, UINT64_MAX));
    extents.push_back(Number::int64(extent));
  }
  auto place = context.at(shape.range);
  context.limit(extents.size(), maxArrayRank, "axes");
  context.limit(bytes, maxArrayBytes, "bytes in one array");
  return extents;
}

template <typename Op>
static Array allocate(Context &context, const Type &element,
                      ArrayRef<Number> shape) {
  KernelBuilder &kernel = context.kernel();
  uint64_t count = 1;
  SmallVector<int64_t> extents;
  for (const Number &extent : shape) {
    count *= extent.integer;
    extents.push_back(extent.integer);
  }
  StringRef name =
      context.assignedName.empty() ? "<unnamed>" : context.assignedName;
  auto op = context.create<Op>(name, count, element.size());
  if (extents.size() != 1)
    op->setAttr(ir::arrayShapeName,
                kernel.builder.getDenseI64ArrayAttr(extents));
  kernel.hoist(op);
  Value array =
      makeArray(context, Type::array(element, shape.size(), Layout::C), op,
                shape, {}, name);
  return *array.as<Array>();
}

/// Each place in the source has one array for each type and shape.
static Value &findSharedArray(Context &context, const Type &element,
                              ArrayRef<Number> shape) {
  std::string key;
  llvm::raw_string_ostream os(key);
  os << static_cast<const void *>(context.here.Start.getPointer())
     << context.active.specialization << element.str();
  for (const Number &extent : shape)
    os << ',' << uint64_t(extent.integer);
  Value &array = context.kernel().sharedArrays[key];
  if (!array.is(Value::Kind::Array))
    array = Value::make(allocate<ir::SharedArrayOp>(context, element, shape));
  return array;
}

static Value makeSharedArray(Context &context, Arguments a) {
  context.kernel();
  Type element = expectElementType(context, a[1], "'dtype'");
  return findSharedArray(context, element, expectShape(context, a[0], element));
}

static Value makeDynamicArray(Context &context, Arguments a) {
  Term bytes{context, Number::computed(ScalarKind::Int64,
                                       context.create<ir::SharedBytesOp>())};
  Type element = expectElementType(context, a[0], "'dtype'");
  Array array =
      *findSharedArray(context, element, Number::int64(0)).as<Array>();
  array.root.getDefiningOp()->setAttr(ir::dynamicArrayName,
                                      context.kernel().builder.getUnitAttr());
  array.shape[0] = bytes.floorDiv(Number::int64(element.size()));
  return Value::make(std::move(array));
}

/// `local.array` is new in each iteration, but a loop may still hold N arrays
/// from earlier ones. So allocate N + 1 buffers, and pick the first free one.
static Value makeLocalArray(Context &context, Arguments a) {
  KernelBuilder &kernel = context.kernel();
  Type element = expectElementType(context, a[1], "'dtype'");
  SmallVector<Number> shape = expectShape(context, a[0], element);
  size_t origin =
      llvm::hash_combine(context.active.copy, context.here.Start.getPointer());
  SmallVector<Number> taken;
  for (const Array &kept : kernel.keptArrays)
    if (llvm::is_contained(kept.origins, origin))
      taken.push_back(kept.buffer);

  auto makeBuffer = [&](size_t number) {
    Array array = allocate<ir::LocalArrayOp>(context, element, shape);
    array.origins.append(kernel.loopDepth > 0, origin);
    array.buffer.integer = number;
    return Value::make(std::move(array));
  };
  Value result = makeBuffer(taken.size());
  for (size_t number = taken.size(); number--;) {
    Number isFree = Number::ofBool(true);
    for (const Number &buffer : taken)
      isFree = (Term{context, buffer} != Number::literal(number)) & isFree;
    // Never a constant, so that the loop carries the buffer as a variable.
    isFree = Number::computed(isFree.type, materialize(context, isFree));
    result = conditional(
        context, isFree, [&] { return makeBuffer(number); },
        [&] { return result; });
  }
  return result;
}

static ir::Scope expectScope(Context &context, const Argument &scope) {
  return scope ? ir::Scope(expectChoice(context, scope, "'scope'",
                                        {"group", "device", "system"}))
               : ir::Scope::Device;
}

namespace {
/// The arguments that all atomics have: the first two, and the last two.
struct Cell {
  Cell(Context &context, Arguments a,
       ArrayRef<StringRef> orders = {"relaxed", "acquire", "release",
                                     "acq_rel"});

  mlir::Value operand(const Argument &value) const {
    auto place = context.at(value.range);
    return materialize(context,
                       *castValue(context, value.value, kind).number());
  }

  Context &context;
  ScalarKind kind;
  ir::Space space;
  mlir::Value address;
  ir::Order order = ir::Order::Relaxed;
  ir::Scope scope;
};
} // namespace

Cell::Cell(Context &context, Arguments a, ArrayRef<StringRef> orders)
    : context(context), scope(expectScope(context, a.back())) {
  const Array &array = expectArray(context, a[0], "an atomic's target");
  Array cell = indexElement(context, array, a[1], textOf(a[0].range));
  const Type &element = cell.type.element();
  address = cell.base;
  kind = element.scalar();
  space = array.space;
  if (space == ir::Space::Local || !element.isScalar() ||
      !(isInteger(kind) || isFloat(kind)))
    failExpected(context, a[0], "an atomic's target",
                 "a global or shared array of integers or floats");
  if (isFloat8(kind))
    failExpected(context, a[0], "an atomic's target",
                 "an array of floats of at least 16 bits, or of integers");
  if (const Argument &given = a[a.size() - 2])
    order = *ir::symbolizeOrder(
        orders[expectChoice(context, given, "'order'", orders)]);
}

static void defineUpdate(Module &atomic, StringRef name, ir::AtomicKind kind,
                         std::optional<ir::AtomicKind> ifUnsigned = {}) {
  using enum ir::AtomicKind;
  define(atomic, name, "a, index, v, order?, scope?",
         [=](Context &context, Arguments a) {
           Cell cell(context, a);
           if (isFloat(cell.kind) && llvm::is_contained({And, Or, Xor}, kind))
             failExpected(context, a[0], "this atomic's target",
                          "an array of integers");
           mlir::Value value = cell.operand(a[2]);
           keepLockStep(context, cell.space);
           return Number::computed(
               cell.kind,
               context.create<ir::AtomicUpdateOp>(
                   cell.address,
                   isUnsigned(cell.kind) ? ifUnsigned.value_or(kind) : kind,
                   value, cell.order, cell.scope));
         });
}

static Value compareAndSwap(Context &context, Arguments a) {
  Cell cell(context, a);
  mlir::Value expected = cell.operand(a[2]), value = cell.operand(a[3]);
  keepLockStep(context, cell.space);
  return Number::computed(
      cell.kind, context.create<ir::AtomicCasOp>(cell.address, expected, value,
                                                 cell.order, cell.scope));
}

static Value atomicLoad(Context &context, Arguments a) {
  Cell cell(context, a, {"relaxed", "acquire"});
  ++context.kernel().loads;
  return Number::computed(cell.kind, context.create<ir::AtomicLoadOp>(
                                         irType(context, cell.kind),
                                         cell.address, cell.order, cell.scope));
}

static Value atomicStore(Context &context, Arguments a) {
  Cell cell(context, a, {"relaxed", "release"});
  mlir::Value value = cell.operand(a[2]);
  keepLockStep(context, cell.space);
  context.create<ir::AtomicStoreOp>(cell.address, value, cell.order,
                                    cell.scope);
  return Value::none();
}

static void defineAtomics(Module &atomic) {
  using enum ir::AtomicKind;
  defineUpdate(atomic, "add", Add);
  defineUpdate(atomic, "sub", Sub);
  defineUpdate(atomic, "min", Min, UMin);
  defineUpdate(atomic, "max", Max, UMax);
  defineUpdate(atomic, "and_", And);
  defineUpdate(atomic, "or_", Or);
  defineUpdate(atomic, "xor", Xor);
  defineUpdate(atomic, "exchange", Exchange);
  define(atomic, "cas", "a, index, expected, v, order?, scope?",
         compareAndSwap);
  define(atomic, "load", "a, index, order?, scope?", atomicLoad);
  define(atomic, "store", "a, index, v, order?, scope?", atomicStore);
}

void defineMemory(Module &operations) {
  Module &shared = defineModule(operations, "shared");
  define(shared, "array", "shape, dtype", makeSharedArray);
  define(shared, "dynamic", "dtype", makeDynamicArray);
  define(defineModule(operations, "local"), "array", "shape, dtype",
         makeLocalArray);
  defineAtomics(defineModule(operations, "atomic"));

  define(operations, "fence", "scope?", [](Context &context, Arguments a) {
    context.create<ir::FenceOp>(expectScope(context, a[0]));
    return Value::none();
  });
  define(operations, "flagged_fence", "flags",
         [](Context &context, Arguments a) {
           bool isLocal = expectInteger(context, a[0], "'flags'").equals(0);
           context.create<ir::FenceOp>(isLocal ? ir::Scope::Group
                                               : ir::Scope::Device);
           return Value::none();
         });
}

} // namespace kdsl::frontend
