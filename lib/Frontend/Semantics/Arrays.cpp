#include "Arrays.h"

#include "Coercion.h"
#include "Numbers/Arithmetic.h"

#include <numeric>

namespace kdsl::frontend {

Value makeArray(Context &context, Type type, mlir::Value base,
                ArrayRef<Number> shape, ArrayRef<Number> strides,
                StringRef name) {
  ir::Space space = llvm::cast<ir::PointerType>(base.getType()).getSpace();
  Array array{std::move(type),
              space,
              base,
              base,
              SmallVector<Number, 2>(shape),
              SmallVector<Number, 2>(strides),
              name.str()};
  if (!strides.empty())
    return Value::make(std::move(array));

  size_t rank = shape.size();
  array.strides.assign(rank, Number::int64(1));
  bool isC = array.type.layout() == Layout::C;
  for (size_t i = 1; i < rank; ++i) {
    size_t axis = isC ? rank - 1 - i : i, inner = isC ? axis + 1 : axis - 1;
    array.strides[axis] = Term{context, shape[inner]} * array.strides[inner];
  }
  return Value::make(std::move(array));
}

Number arraySize(Context &context, const Array &array) {
  Number size = Number::int64(1);
  for (const Number &extent : array.shape)
    size = Term{context, extent} * size;
  return size;
}

static Number toInt64(Context &context, const Number &index) {
  return convert(context, index, ScalarKind::Int64);
}

Number clampToInt64(Context &context, const Number &number) {
  if (number.kind() != ScalarKind::UInt64)
    return toInt64(context, number);
  Number greatest = Number::ofInteger(INT64_MAX, ScalarKind::UInt64);
  return toInt64(context, minimum(context, number, greatest));
}

SliceBounds resolveSlice(Context &context, const Slice &slice,
                         const Number &extent) {
  Number zero = Number::int64(0), one = Number::int64(1);
  Term step{context, slice.step.number()
                         ? clampToInt64(context, *slice.step.number())
                         : one};
  if (step.value.equals(0))
    context.fail(diag::zeroStep);

  // Going backwards, the places before each end move down by one.
  Term isBackward = step < zero;
  Term lowest = isBackward.choose(Number::int64(-1), zero);
  Term highest = Term{context, extent} + lowest;
  auto resolve = [&](const Value &bound, const Number &forward,
                     const Number &backward) {
    if (!bound.number())
      return isBackward.choose(backward, forward);
    Term index{context, clampToInt64(context, *bound.number())};
    Number fromEnd = maximum(context, index + extent, lowest);
    Number fromStart = minimum(context, index, highest);
    return (index < zero).choose(fromEnd, fromStart);
  };
  Term start = resolve(slice.start, lowest, highest);
  Term stop = resolve(slice.stop, highest, lowest);
  Term count =
      step.value.equals(1) ? stop - start : -(start - stop).floorDiv(step);
  bool isWhole = step.value.equals(1) && count.value.isIdenticalTo(extent);
  return {start, isWhole ? extent : maximum(context, count, zero), step};
}

static mlir::Value offset(Context &context, mlir::Value address,
                          const Number &count, size_t elementSize) {
  if (count.equals(0))
    return address;
  return context.create<ir::OffsetOp>(address, materialize(context, count),
                                      elementSize);
}

/// A contiguous array stays so if the indices, from its slowest axis on, are
/// integers, then at most one slice with no step, then whole axes.
static Layout layoutOfView(const Type &type, ArrayRef<Value> indices) {
  bool keptAny = false;
  for (unsigned i = 0; i < type.rank(); ++i) {
    unsigned axis = type.layout() == Layout::C ? i : type.rank() - 1 - i;
    if (axis >= indices.size()) {
      keptAny = true;
      continue;
    }
    const auto *slice = indices[axis].as<Slice>();
    if (keptAny && (!slice || slice->start.number() || slice->stop.number()))
      return Layout::Strided;
    if (slice && slice->step.number() && !slice->step.equals(1))
      return Layout::Strided;
    keptAny |= slice != nullptr;
  }
  return type.layout();
}

static ArrayRef<Value> indicesOf(const Value &index) {
  const auto *tuple = index.as<Tuple>();
  return tuple ? ArrayRef(tuple->items) : ArrayRef(index);
}

[[noreturn]] static void failIndexCount(Context &context, const Array &array,
                                        const Argument &index) {
  unsigned rank = array.type.rank();
  context.failAt(index.range, diag::indexCount, array.type.str(), rank,
                 rank == 1 ? "index" : "indices",
                 indicesOf(index.value).size());
}

static Number checkIndex(Context &context, const Argument &index, unsigned axis,
                         const Number &extent) {
  auto place = context.at(index.range);
  Number result = toInt64(context, expectInteger(context, index, "an index"));
  // Only a warning, since a run-time condition may guard the access.
  if (result.known && extent.known &&
      (result.integer >= extent.integer || result.integer < -extent.integer))
    context.report(diag::outOfBounds, toString(result), axis, toString(extent));
  return result;
}

Array indexArray(Context &context, const Array &array, const Argument &index,
                 StringRef fallbackName) {
  ArrayRef<Value> indices = indicesOf(index.value);
  if (size_t rank = array.type.rank(); indices.size() > rank) {
    if (!llvm::all_of(indices, std::mem_fn(&Value::number)))
      failIndexCount(context, array, index);
    Array part =
        indexArray(context, array,
                   {makeTuple(context, indices.take_front(rank)), index.range},
                   fallbackName);
    for (const Value &each : indices.drop_front(rank)) {
      std::optional<Array> inner =
          indexMember(context, part, {each, index.range}, fallbackName);
      if (!inner || part.type.element().isRecord())
        failIndexCount(context, array, index);
      part = *inner;
    }
    return part;
  }

  const Type &element = array.type.element();
  Array view = array;
  view.shape.clear();
  view.strides.clear();
  SmallVector<mlir::Value> positions, extents, strides;
  SmallVector<int32_t> axes;
  for (auto [axis, extent, stride] :
       llvm::enumerate(array.shape, array.strides)) {
    if (axis >= indices.size()) {
      view.shape.push_back(extent);
      view.strides.push_back(stride);
    } else if (const auto *slice = indices[axis].as<Slice>()) {
      SliceBounds bounds = resolveSlice(context, *slice, extent);
      Number skipped = bounds.start.equals(0)
                           ? bounds.start
                           : Term{context, bounds.start} * stride;
      view.base = offset(context, view.base, skipped, array.strideBytes());
      view.shape.push_back(bounds.count);
      view.strides.push_back(Term{context, stride} * bounds.step);
    } else {
      positions.push_back(
          materialize(context, checkIndex(context, {indices[axis], index.range},
                                          axis, extent)));
      axes.push_back(axis);
      extents.push_back(materialize(context, extent));
      strides.push_back(materialize(context, stride));
    }
  }
  if (!axes.empty())
    view.base = context.create<ir::ElementOp>(
        array.name.empty() ? fallbackName : array.name, view.base, positions,
        axes, extents, strides, array.strideBytes());
  view.type = Type::array(element, view.shape.size(),
                          layoutOfView(array.type, indices));
  return view;
}

Array indexElement(Context &context, const Array &array, const Argument &index,
                   StringRef fallbackName) {
  if (indicesOf(index.value).size() < array.type.rank())
    failIndexCount(context, array, index);
  Array element = indexArray(context, array, index, fallbackName);
  if (!element.shape.empty())
    failExpected(context, index, "the index of one element",
                 "made of integers");
  return element;
}

Array viewPart(Context &context, const Array &array, const Type &part,
               const Number &byte) {
  Array view = array;
  view.base = offset(context, array.base, byte, 1);
  view.recordSize =
      array.strideBytes() == part.size() ? 0 : array.strideBytes();
  view.type =
      Type::array(part, array.type.rank(),
                  view.recordSize ? Layout::Strided : array.type.layout());
  return view;
}

std::optional<Array> indexMember(Context &context, const Array &element,
                                 const Argument &index, StringRef spelling) {
  const Type &type = element.type.element();
  const Number *given = index.value.number();
  if (type.isScalar() || !given || !given->isIntegral())
    return std::nullopt;
  ArrayRef<Type> members(type.members().data(), type.members().size());
  Int128 count = members.size();
  if (given->known) {
    if (given->integer >= count || given->integer < -count)
      context.failAt(index.range, diag::indexOutOfRange, toString(*given),
                     members.size());
    size_t position = (given->integer + count) % count;
    return viewPart(context, element, members[position],
                    Number::int64(type.offsetOf(position)));
  }
  if (!llvm::all_equal(members))
    return std::nullopt;
  mlir::Value position = context.create<ir::PositionOp>(
      spelling, materialize(context, toInt64(context, *given)),
      materialize(context, Number::int64(count)));
  Array member = viewPart(context, element, members[0], Number::int64(0));
  member.base =
      offset(context, member.base,
             Number::computed(ScalarKind::Int64, position), members[0].size());
  return member;
}

Array referTo(Context &context, const Array &view) {
  const Type &type = view.type.element();
  if (context.active.rules != Rules::Cuda || type.kind() != Type::Kind::Tuple ||
      !llvm::all_equal(type.members()))
    return view;
  const Type &member = type.members()[0];
  // All strides must count one unit.
  size_t unit = std::gcd(view.strideBytes(), member.size());
  Array wider = view;
  for (Number &stride : wider.strides)
    stride = Term{context, stride} * Number::int64(view.strideBytes() / unit);
  wider.shape.push_back(Number::int64(type.members().size()));
  wider.strides.push_back(Number::int64(member.size() / unit));
  wider.recordSize = unit == member.size() ? 0 : unit;
  wider.type = Type::array(
      member, wider.shape.size(),
      view.shape.empty() && !wider.recordSize ? Layout::C : Layout::Strided);
  return referTo(context, wider);
}

Value readView(Context &context, const Array &view) {
  bool staysView =
      context.active.rules == Rules::Cuda && !view.type.element().isScalar();
  return view.shape.empty() && !staysView ? loadElement(context, view)
                                          : Value::make(referTo(context, view));
}

Array rowOf(Context &context, const Array &array, const Number &index) {
  return indexArray(context, array, {index, context.here},
                    textOf(context.here));
}

std::vector<Value> readRows(Context &context, const Array &array,
                            uint64_t count) {
  context.limit(count, maxTupleItems, "items in one tuple");
  std::vector<Value> rows;
  for (uint64_t i = 0; i < count; ++i)
    rows.push_back(readView(context, rowOf(context, array, Number::int64(i))));
  return rows;
}

static mlir::Value atByte(Context &context, mlir::Value address, size_t byte) {
  return offset(context, address, Number::int64(byte), 1);
}

static Value load(Context &context, mlir::Value address, const Type &type) {
  if (!type.isScalar()) {
    std::vector<Value> items;
    for (auto [i, member] : llvm::enumerate(type.members()))
      items.push_back(
          load(context, atByte(context, address, type.offsetOf(i)), member));
    return makeAggregate(context, std::move(items), type);
  }
  ScalarKind kind = type.scalar();
  if (kind == ScalarKind::Bool)
    return truth(context, *load(context, address, ScalarKind::UInt8).number());
  auto part = [&](size_t byte) -> mlir::Value {
    return context.create<ir::LoadOp>(irType(context, kind),
                                      atByte(context, address, byte));
  };
  mlir::Value real = part(0);
  return Number::computed(kind, real,
                          isComplex(kind) ? part(type.size() / 2) : nullptr);
}

Value loadElement(Context &context, const Array &element) {
  context.kernel().loads += element.space != ir::Space::Local;
  return load(context, element.base, element.type.element());
}

/// `value` has exactly `type`.
static void store(Context &context, mlir::Value address, const Type &type,
                  const Value &value) {
  if (const auto *tuple = value.as<Tuple>()) {
    for (auto [i, member] : llvm::enumerate(type.members()))
      store(context, atByte(context, address, type.offsetOf(i)), member,
            tuple->items[i]);
    return;
  }
  Number number = *value.number();
  if (number.kind() == ScalarKind::Bool)
    number = cast(context, number, ScalarKind::UInt8);
  context.create<ir::StoreOp>(materialize(context, realPart(number)), address);
  if (isComplex(number.kind()))
    store(context, atByte(context, address, type.size() / 2),
          partOf(number.kind()), imagPart(number));
}

void storeElement(Context &context, const Array &element, const Value &value) {
  const Type &type = element.type.element();
  const auto *reference = value.as<Array>();
  Value stored = castValue(context,
                           reference && reference->shape.empty()
                               ? loadElement(context, *reference)
                               : value,
                           type);
  keepLockStep(context, element.space);
  store(context, element.base, type, stored);
}

void keepLockStep(Context &context, ir::Space space) {
  KernelBuilder &kernel = context.kernel();
  if (space == ir::Space::Local || kernel.loads == kernel.settledLoads)
    return;
  context.create<ir::LockStepOp>();
  kernel.settledLoads = kernel.loads;
}

} // namespace kdsl::frontend
