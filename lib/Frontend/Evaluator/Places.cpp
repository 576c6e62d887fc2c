// Subscripts and attributes, to read and to assign to.

#include "Interpreter.h"
#include "Session.h"

#include "../Builtins/Builtins.h"
#include "../Semantics/Arrays.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Operators.h"
#include "../Semantics/Views.h"

namespace kdsl::frontend {

using Kind = Value::Kind;
using llvm::dyn_cast;

Value Interpreter::read(const Place &place) {
  if (place.element)
    return readView(context, *place.element);
  if (place.indices.empty())
    return place.value;
  return getItem(context, place.value,
                 {makeTuple(context, place.indices), place.indexRange},
                 place.spelling);
}

Interpreter::Place Interpreter::placeOf(const Value &value) {
  const auto *array = value.as<Array>();
  if (context.active.rules == Rules::Cuda && array && array->shape.empty() &&
      array->type.element().isRecord())
    return {{}, *array};
  return {value};
}

Interpreter::Place Interpreter::locateItem(Place object, const Argument &index,
                                           StringRef spelling) {
  if (object.element)
    if (std::optional<Array> member =
            indexMember(context, *object.element, index, spelling))
      return {{}, member};
  if (const auto *name = index.value.as<String>(); name && object.element)
    if (std::optional<Array> field =
            viewField(context, *object.element, name->text))
      return {{}, field};
  // `p[i].m[j, k]`, for a fixed array.
  if (const auto *several = index.value.as<Tuple>();
      several && object.element &&
      llvm::all_of(several->items, std::mem_fn(&Value::number))) {
    for (const Value &each : several->items)
      object = locateItem(std::move(object), {each, index.range}, spelling);
    return object;
  }
  const Number *number = index.value.number();
  if (number &&
      (!object.indices.empty() || (!number->known && itemsOf(object.value) &&
                                   isCompileTime(object.value)))) {
    if (object.indices.empty())
      object.spelling = spelling;
    object.indices.push_back(index.value);
    object.indexRange = index.range;
    return object;
  }
  Value value = read(object);
  const auto *array = value.as<Array>();
  if (!array || index.value.is(Kind::String))
    return placeOf(complete(applySubscript(context, value, index, spelling)));
  Array view = indexArray(context, *array, index, spelling);
  return view.shape.empty() ? Place{{}, view} : Place{Value::make(view)};
}

Interpreter::Place Interpreter::locateAttribute(const Place &object,
                                                const ast::Attribute &expr) {
  StringRef name = expr.name.text;
  if (object.element)
    if (std::optional<Array> field = viewField(context, *object.element, name))
      return {{}, field};
  Value value = read(object), result;
  {
    auto place = context.at(expr.name.range);
    const auto *module = value.as<Module>();
    result = module ? context.session.member(context, *module, name)
                    : getAttribute(context, value, name);
  }
  return placeOf(complete(result));
}

Interpreter::Place Interpreter::locate(const ast::Expr &expr) {
  if (!llvm::isa<ast::Subscript, ast::Attribute>(expr))
    return placeOf(evaluate(expr));
  auto place = context.at(expr.range);
  auto level = context.descend();
  if (const auto *attribute = dyn_cast<ast::Attribute>(&expr))
    return locateAttribute(locate(*attribute->object), *attribute);
  const auto &subscript = llvm::cast<ast::Subscript>(expr);
  Place object = locate(*subscript.object);
  return locateItem(std::move(object), evaluateArgument(*subscript.index),
                    textOf(subscript.object->range));
}

void Interpreter::store(const ast::Expr &target,
                        llvm::function_ref<Value()> operand, Update update) {
  auto place = context.at(target.range);
  const auto *subscript = dyn_cast<ast::Subscript>(&target);
  const auto *attribute = dyn_cast<ast::Attribute>(&target);
  const ast::Expr &source = subscript ? *subscript->object : *attribute->object;
  Place object = locate(source), found;
  bool isInMemory = object.element || object.value.is(Kind::Array);
  auto replace = [&](llvm::function_ref<Value()> old) {
    if (!update)
      return operand();
    Value before = old();
    return update(before, operand());
  };

  if (subscript) {
    Argument index = evaluateArgument(*subscript->index);
    if (!isInMemory) {
      Value container = read(object);
      return setItem(context, container, index, replace([&] {
                       return getItem(context, container, index,
                                      textOf(source.range));
                     }));
    }
    found = locateItem(object, index, textOf(source.range));
  } else if (isInMemory) {
    found = locateAttribute(object, *attribute);
  }

  if (found.element && !referTo(context, *found.element).shape.empty())
    found = {read(found)};
  if (found.element)
    return storeElement(context, *found.element,
                        replace([&] { return read(found); }));
  if (const auto *view = found.value.as<Array>())
    return assignSlice(context, *view, operand(), update);
  const auto *record = object.value.as<Tuple>();
  context.fail(diag::notAssignable,
               record && record->record
                   ? "a field of a record that is in no array; use _replace"
               : subscript ? "this part of an element"
                           : "this attribute");
}

} // namespace kdsl::frontend
