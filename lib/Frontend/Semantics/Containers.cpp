#include "Containers.h"

#include "Arrays.h"
#include "Coercion.h"
#include "Numbers/Arithmetic.h"
#include "Records.h"
#include "Tables.h"
#include "Text.h"

#include "kdsl/Frontend/Parser.h"

namespace kdsl::frontend {

using Kind = Value::Kind;

Value makeString(Context &context, std::string text) {
  context.spend(text.size());
  return Value::string(std::move(text));
}

Value makeList(Context &context, std::vector<Value> items) {
  if (!llvm::all_of(items, isCompileTime))
    context.fail(diag::runTimeList);
  context.allocate(items.size() + 1);
  return Value::refer(context.heap->add(List{context.heap, std::move(items)}));
}

Value makeDict(Context &context) {
  context.allocate(2);
  return Value::refer(context.heap->add(Dict{context.heap}));
}

const std::vector<Value> *itemsOf(const Value &value) {
  if (const auto *tuple = value.as<Tuple>())
    return &tuple->items;
  return value.is(Kind::List) ? &value.as<List>()->items : nullptr;
}

bool isConstantArray(const Value &value) {
  return value.is(Kind::List) && value.as<List>()->dtype;
}

Value makeConstantArray(Context &context, const Value &source,
                        ScalarKind dtype) {
  auto level = context.descend();
  if (source.number())
    return cast(context,
                source.number()->isIntegral() && isInteger(dtype) &&
                        source.number()->type.open
                    ? convert(context, *source.number(), dtype)
                    : *source.number(),
                dtype);
  std::vector<Value> items = iterate(context, {source, context.here});
  for (Value &item : items) {
    if (item.is(Kind::String))
      failExpected(context, {item, context.here}, "an element of an array",
                   "a number");
    item = makeConstantArray(context, item, dtype);
    if (shapeOfConstant(item) != shapeOfConstant(items[0]))
      context.fail(diag::shapeMismatch,
                   "the rows of an array must all have one shape");
  }
  Value array = makeList(context, std::move(items));
  const_cast<List *>(array.as<List>())->dtype = dtype;
  return array;
}

SmallVector<size_t> shapeOfConstant(const Value &array) {
  SmallVector<size_t> shape;
  // A list may hold itself.
  for (const auto *items = itemsOf(array); items && shape.size() <= maxNesting;
       items = items->empty() ? nullptr : itemsOf(items->front()))
    shape.push_back(items->size());
  return shape;
}

std::optional<Int128> lengthOf(const Value &value) {
  if (const auto *enumeration = value.as<Enumeration>())
    return enumeration->members.size();
  if (const auto *items = itemsOf(value))
    return items->size();
  if (const auto *dict = value.as<Dict>())
    return dict->keys.size();
  if (const auto *string = value.as<String>())
    return string->text.size();
  if (const auto *range = value.as<Range>(); range && range->isKnown())
    return range->size();
  return std::nullopt;
}

Int128 iterationCount(Context &context, const Value &value) {
  std::optional<Int128> count = lengthOf(value);
  if (!count)
    context.fail(diag::notIterable, describe(value),
                 value.is(Kind::Array)
                     ? " here, since its length is not a constant"
                     : "");
  return *count;
}

Value iterationItem(const Value &value, Int128 position) {
  if (const auto *enumeration = value.as<Enumeration>())
    return enumeration->members[position];
  if (const auto *items = itemsOf(value))
    return (*items)[position];
  if (const auto *dict = value.as<Dict>())
    return dict->keys[position];
  if (const auto *string = value.as<String>())
    return Value::string(string->text.substr(position, 1));
  const auto *range = value.as<Range>();
  return Number::literal(range->start.integer + position * range->step.integer);
}

std::vector<Value> iterate(Context &context, const Argument &iterable) {
  auto place = context.at(iterable.range);
  const auto *array = iterable.value.as<Array>();
  if (array && !array->shape.empty() && array->shape[0].known)
    return readRows(context, *array, array->shape[0].integer);
  Int128 count = iterationCount(context, iterable.value);
  context.allocate(std::min<Int128>(count, UINT64_MAX));
  std::vector<Value> items;
  for (Int128 i = 0; i < count; ++i)
    items.push_back(iterationItem(iterable.value, i));
  return items;
}

bool hasRunTimeLength(const Value &iterable) {
  if (const auto *array = iterable.as<Array>())
    return !array->shape.empty() && !array->shape[0].known;
  const auto *range = iterable.as<Range>();
  return range ? !range->isKnown() : iterable.is(Kind::Rows);
}

Rows rowsOf(Context &context, const Value &iterable) {
  if (const auto *rows = iterable.as<Rows>())
    return *rows;
  if (const auto *array = iterable.as<Array>(); array && !array->shape.empty())
    return {array->shape[0],
            {iterable},
            [array](Context &context, const Number &position) {
              return readView(context, rowOf(context, *array, position));
            }};
  if (const auto *range = iterable.as<Range>()) {
    Term start{context, clampToInt64(context, range->start)};
    Number step = clampToInt64(context, range->step);
    Number count = -(start - clampToInt64(context, range->stop)).floorDiv(step);
    return {
        maximum(context, count, Number::int64(0)),
        {iterable},
        [start = start.value, step](Context &context, const Number &position) {
          return Value((Term{context, position} * step + start).value);
        }};
  }
  return {Number::int64(iterationCount(context, iterable)),
          {iterable},
          [iterable](Context &context, const Number &position) {
            return getItem(context, iterable, {position, context.here},
                           textOf(context.here));
          }};
}

std::vector<Value> unpack(Context &context, const Value &value, size_t count) {
  if (const auto *array = value.as<Array>();
      array && !array->shape.empty() && !array->shape[0].known) {
    Number wanted = Number::literal(count);
    requireShape(context, Term{context, array->shape[0]} == wanted,
                 "cannot unpack {} values into {} targets",
                 {array->shape[0], wanted});
    return readRows(context, *array, count);
  }
  std::vector<Value> items = iterate(context, {value, context.here});
  if (items.size() != count)
    context.fail(diag::unpackCount, items.size(), count);
  return items;
}

/// Equal keys, and only those, have equal text.
static std::string keyText(Context &context, const Value &key) {
  context.spend(1);
  if (const Number *number = key.number(); number && number->known) {
    Number whole = Number::literal(number->integer);
    if (isFloat(number->kind()) && std::abs(number->real) < 0x1p63 &&
        number->real == std::trunc(number->real))
      whole.integer = int64_t(number->real);
    else if (!number->isIntegral())
      return toString(*number);
    return toString(whole);
  }
  if (const auto *string = key.as<String>()) {
    context.spend(string->text.size() / 16);
    return llvm::formatv("s{0}:{1}", string->text.size(), string->text);
  }
  if (const auto *tuple = key.as<Tuple>()) {
    const Enumeration *enumeration = enumerationOf(context, key);
    std::string text = (enumeration ? enumeration->name : "") + "(";
    for (const Value &item : tuple->items)
      text += keyText(context, item) + ",";
    return text + ")";
  }
  if (std::optional<Type> type = asType(context, key))
    return "type " + type->str();
  if (const auto *function = key.as<Function>())
    return llvm::formatv("{0}", static_cast<const void *>(function));
  if (!key.is(Kind::None) && !key.is(Kind::Builtin))
    failExpected(context, {key, context.here}, "a dict's key",
                 "a constant number, string, type, function or tuple");
  return describe(key);
}

const Value *findKey(Context &context, const Dict &dict, const Value &key) {
  auto found = dict.positions.find(keyText(context, key));
  return found == dict.positions.end() ? nullptr : &dict.values[found->second];
}

void setKey(Context &context, const Dict &dict, const Value &key, Value value) {
  expectCompileTime(context, {value, context.here}, "a dict's value");
  std::string text = keyText(context, key);
  auto [entry, isNew] = dict.positions.try_emplace(text, dict.keys.size());
  if (isNew) {
    context.allocate(3 + text.size() / sizeof(Value));
    dict.keys.push_back(key);
    dict.values.emplace_back();
  }
  dict.values[entry->second] = std::move(value);
}

void requireMutable(Context &context, const Value &container) {
  // Device code is evaluated once for all the times that it runs.
  if (context.active.emits)
    context.fail(diag::compileTimeOnly, "changing " + describe(container));
  const auto *list = container.as<List>();
  if ((list ? list->owner : container.as<Dict>()->owner) != context.heap)
    context.fail(diag::frozenContainer, describe(container));
}

static Int128 resolvePosition(Context &context, const Argument &index,
                              Int128 length) {
  Int128 position = expectConstantInteger(context, index, "this index");
  if (position >= length || position < -length)
    context.failAt(index.range, diag::indexOutOfRange,
                   toString(*index.value.number()),
                   toString(Number::literal(length)));
  return position < 0 ? position + length : position;
}

/// NumPy would give a view, so this copy has no owner who may change it.
static Value makeCopiedView(Context &context, const Value &array,
                            std::vector<Value> items) {
  context.allocate(items.size() + 1);
  return Value::refer(context.heap->add(
      List{nullptr, std::move(items), array.as<List>()->dtype}));
}

static Value sliceSequence(Context &context, const Value &sequence,
                           const Argument &index, Int128 length) {
  expectCompileTime(context, index, "a slice of " + describe(sequence));
  SliceBounds bounds =
      resolveSlice(context, *index.value.as<Slice>(), Number::int64(length));
  context.allocate(bounds.count.integer);
  std::vector<Value> items;
  for (Int128 i = 0; i < bounds.count.integer; ++i)
    items.push_back(iterationItem(sequence, bounds.start.integer +
                                                i * bounds.step.integer));
  if (sequence.is(Kind::Tuple))
    return makeTuple(context, std::move(items));
  if (isConstantArray(sequence))
    return makeCopiedView(context, sequence, std::move(items));
  if (!sequence.is(Kind::String))
    return makeList(context, std::move(items));
  std::string text;
  for (const Value &item : items)
    text += item.as<String>()->text;
  return makeString(context, std::move(text));
}

/// `container[i, j]`.
static Value getNested(Context &context, const Value &container,
                       ArrayRef<Value> indices, SourceRange range,
                       StringRef spelling) {
  if (indices.empty())
    return container;
  if (llvm::all_of(indices, std::mem_fn(&Value::number)) &&
      !llvm::all_of(indices, isCompileTime))
    return lookUp(context, container, indices, range, spelling);
  Value part = getItem(context, container, {indices.front(), range}, spelling);
  if (!indices.front().is(Kind::Slice))
    return getNested(context, part, indices.drop_front(), range, spelling);
  std::vector<Value> items = iterate(context, {part, range});
  for (Value &item : items)
    item = getNested(context, item, indices.drop_front(), range, spelling);
  if (!isConstantArray(part))
    return makeTuple(context, std::move(items));
  return llvm::all_of(items, isCompileTime)
             ? makeCopiedView(context, part, std::move(items))
             : makeRow(context, std::move(items));
}

Value getItem(Context &context, const Value &container, const Argument &index,
              StringRef spelling) {
  if (const auto *dict = container.as<Dict>()) {
    auto place = context.at(index.range);
    if (const Value *value = findKey(context, *dict, index.value))
      return *value;
    context.fail(diag::missingKey, toText(context, index.value));
  }
  std::optional<Int128> length = lengthOf(container);
  if (!length)
    context.fail(diag::notIndexable, describe(container));
  if (index.value.is(Kind::Slice))
    return sliceSequence(context, container, index, *length);

  if (const auto *indices = index.value.as<Tuple>();
      indices && !indices->record && itemsOf(container))
    return getNested(context, container, indices->items, index.range, spelling);

  const Number &number = expectInteger(context, index, "an index");
  if (number.known || !itemsOf(container) || *length == 0)
    return iterationItem(container, resolvePosition(context, index, *length));
  return lookUp(context, container, index.value, index.range, spelling);
}

/// Changes each number in place, since rows may be shared as views.
static void fillConstantArray(Context &context, Value &target,
                              const Value &value, ScalarKind dtype) {
  if (target.number()) {
    target = makeConstantArray(
        context, expectNumber(context, {value, context.here}, "an element"),
        dtype);
    return;
  }
  requireMutable(context, target);
  std::vector<Value> &items = target.as<List>()->items;
  std::vector<Value> parts = value.number()
                                 ? std::vector(items.size(), value)
                                 : unpack(context, value, items.size());
  context.spend(items.size());
  for (auto [item, part] : llvm::zip(items, parts))
    fillConstantArray(context, item, part, dtype);
}

void setItem(Context &context, const Value &container, const Argument &index,
             const Value &value) {
  if (!container.is(Kind::List) && !container.is(Kind::Dict))
    context.fail(diag::notAssignable, "an item of " + describe(container));
  requireMutable(context, container);
  if (const auto *dict = container.as<Dict>())
    return setKey(context, *dict, index.value, value);
  const List &list = *container.as<List>();
  if (const auto *indices = index.value.as<Tuple>();
      indices && list.dtype && !indices->items.empty()) {
    Value row = container;
    for (const Value &each : ArrayRef(indices->items).drop_back()) {
      expectInteger(context, {each, index.range}, "this index");
      row = getItem(context, row, {each, index.range}, "");
    }
    return setItem(context, row, {indices->items.back(), index.range}, value);
  }
  Value &item = list.items[resolvePosition(context, index, list.items.size())];
  if (list.dtype)
    fillConstantArray(context, item, value, *list.dtype);
  else
    item = value;
}

} // namespace kdsl::frontend
