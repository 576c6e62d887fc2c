#include "Value.h"

#include "Context.h"

#include "kdsl/Frontend/Parser.h"

namespace kdsl::frontend {

Value::Value(Type type)
    : Value(Kind::Type, std::make_shared<Type>(std::move(type))) {}

Value Value::string(std::string text) { return make(String{std::move(text)}); }

const Type *Value::type() const {
  return is(Kind::Type) ? static_cast<const Type *>(object.get()) : nullptr;
}

Int128 Range::size() const {
  // The bounds fit 64 bits, so nothing here overflows.
  Int128 sign = step.integer < 0 ? -1 : 1;
  Int128 distance = sign * (stop.integer - start.integer);
  return distance <= 0 ? 0 : (distance - 1) / (sign * step.integer) + 1;
}

Value makeTuple(Context &context, std::vector<Value> items,
                std::optional<Type> record) {
  context.allocate(items.size());
  Tuple tuple{std::move(items), std::move(record)};
  for (const Value &item : tuple.items) {
    const auto *inner = item.as<Tuple>();
    tuple.size += inner ? inner->size : 1;
    tuple.depth = std::max(tuple.depth, inner ? inner->depth + 1 : 1);
    tuple.isCompileTime = tuple.isCompileTime && isCompileTime(item);
    tuple.holdsOpenNumber |= inner ? inner->holdsOpenNumber
                                   : item.number() && item.number()->type.open;
  }
  context.limit(tuple.size - 1, maxTupleItems, "items in one tuple");
  context.limit(tuple.depth, maxNesting, "levels of nested tuples");
  return Value::make(std::move(tuple));
}

std::optional<Type> typeOf(const Value &value) {
  if (const Number *number = value.number())
    return number->kind();
  if (const auto *array = value.as<Array>())
    return array->type;
  const auto *tuple = value.as<Tuple>();
  if (!tuple || tuple->record)
    return tuple ? tuple->record : std::nullopt;
  std::vector<Type> members;
  for (const Value &item : tuple->items) {
    std::optional<Type> member = typeOf(item);
    if (!member)
      return std::nullopt;
    members.push_back(std::move(*member));
  }
  return Type::tuple(std::move(members));
}

static std::string describeNumber(const Number &number) {
  if (!number.type.open)
    return std::string(nameOf(number.kind()));
  if (number.isIntegral())
    return "int";
  return isFloat(number.kind()) ? "float" : "complex";
}

static std::string describeTuple(const Tuple &tuple) {
  constexpr size_t mostShown = 32;
  if (tuple.record)
    return tuple.record->name();
  if (tuple.size > mostShown)
    return llvm::formatv("a tuple of {0} items", tuple.items.size());
  return "(" + llvm::join(llvm::map_to_vector(tuple.items, describe), ", ") +
         (tuple.items.size() == 1 ? ",)" : ")");
}

static std::string describeArray(const Array &array) {
  std::string text = array.type.str();
  if (array.recordSize)
    text +=
        llvm::formatv(" within elements of {0} bytes", array.recordSize).str();
  if (array.space == ir::Space::Global)
    return text;
  return stringifyEnum(array.space).str() + " " + text;
}

std::string describe(const Value &value) {
  using Kind = Value::Kind;
  switch (value.kind()) {
  case Kind::Unassigned:
  case Kind::Dead:
  case Kind::Poisoned:
  case Kind::Conflict:
    return "no value";
  case Kind::None:
    return "None";
  case Kind::Number:
    return describeNumber(*value.number());
  case Kind::Tuple:
    return describeTuple(*value.as<Tuple>());
  case Kind::Array:
    return describeArray(*value.as<Array>());
  case Kind::Matrix: {
    const Matrix &matrix = *value.as<Matrix>();
    return llvm::formatv("a {0} x {1} matrix of {2}", matrix.sides.rows,
                         matrix.sides.columns, nameOf(matrix.element));
  }
  case Kind::Tiles:
    return "a sequence of tiles";
  case Kind::Pipeline:
    return "a pipeline";
  case Kind::String:
    return "a string";
  case Kind::Message:
    return "an f-string with run-time values";
  case Kind::List:
    return value.as<List>()->dtype ? "a constant array" : "a list";
  case Kind::Dict:
    return "a dict";
  case Kind::Range:
    return value.as<Range>()->isKnown() ? "a range" : "a run-time range";
  case Kind::Rows:
    return "a sequence whose length is a run-time value";
  case Kind::Slice:
    return "a slice";
  case Kind::Type:
    return "the type " + value.type()->str();
  case Kind::Enumeration:
    return "the enum '" + value.as<Enumeration>()->name + "'";
  case Kind::Generator:
    return "a generator";
  case Kind::Signature:
    return "a signature";
  case Kind::Hint:
    return "a type hint";
  case Kind::Function:
    return "the function '" + value.as<Function>()->name().str() + "'";
  case Kind::Builtin:
    return "the function '" + value.as<Builtin>()->name.str() + "'";
  case Kind::Bound:
    return describe(value.as<Bound>()->callee);
  case Kind::Unusable:
    return "an object of the host";
  case Kind::Module:
    return "the module '" + value.as<Module>()->name + "'";
  }
}

void forEachSSA(const Value &value,
                llvm::function_ref<void(mlir::Value)> visit) {
  auto visitAll = [&](ArrayRef<Value> parts) {
    for (const Value &part : parts)
      forEachSSA(part, visit);
  };
  if (const Number *number = value.number()) {
    for (mlir::Value ssa : {number->ssa, number->ssaImag})
      if (ssa)
        visit(ssa);
  } else if (const auto *array = value.as<Array>()) {
    visit(array->base);
    for (const Number &part : array->numbers())
      forEachSSA(part, visit);
  } else if (const auto *matrix = value.as<Matrix>()) {
    visit(matrix->ssa);
  } else if (const auto *tiles = value.as<Tiles>()) {
    visit(tiles->ssa);
  } else if (const auto *pipeline = value.as<Pipeline>()) {
    forEachSSA(pipeline->steps, visit);
    for (const Tiles &each : pipeline->tiles)
      visit(each.ssa);
  } else if (const auto *tuple = value.as<Tuple>()) {
    if (!tuple->isCompileTime)
      visitAll(tuple->items);
  } else if (const auto *message = value.as<Message>()) {
    visitAll(message->parts);
  } else if (const auto *range = value.as<Range>()) {
    visitAll({range->start, range->stop, range->step});
  } else if (const auto *rows = value.as<Rows>()) {
    visitAll(rows->sources);
  } else if (const auto *slice = value.as<Slice>()) {
    visitAll({slice->start, slice->stop, slice->step});
  } else if (const auto *bound = value.as<Bound>()) {
    for (const Argument &argument : bound->arguments)
      forEachSSA(argument.value, visit);
  }
}

bool isCompileTime(const Value &value) {
  if (const auto *tuple = value.as<Tuple>())
    return tuple->isCompileTime;
  bool result = true;
  forEachSSA(value, [&](mlir::Value) { result = false; });
  return result;
}

} // namespace kdsl::frontend
