// What `class` statements use, and `isinstance`.

#include "Define.h"

#include "../Semantics/Containers.h"
#include "../Semantics/Records.h"

namespace kdsl::frontend {

static bool isInstance(Context &context, const Value &value,
                       const Argument &wanted) {
  if (const auto *choices = wanted.value.as<Tuple>())
    return llvm::any_of(choices->items, [&](const Value &each) {
      return isInstance(context, value, {each, wanted.range});
    });
  const Number *number = value.number();
  if (const auto *builtin = wanted.value.as<Builtin>()) {
    // `int` stands for integers of any size, and so on. A bool is an `int` too.
    if (std::optional<ScalarKind> kind = builtin->asType)
      return number && (number->category() == categoryOf(*kind) ||
                        (isInteger(*kind) && number->isIntegral()));
    if (builtin->name == "tuple")
      return value.is(Value::Kind::Tuple) && !enumerationOf(context, value);
    if (builtin->name == "ndarray")
      return value.is(Value::Kind::Array) || isConstantArray(value);
    if (builtin->name == "str")
      return value.is(Value::Kind::String);
  }
  return typeOf(value) == expectType(context, wanted, "the second argument");
}

void defineClasses(Module &python, Module &enums) {
  define(python, "isinstance", "object, classinfo",
         [](Context &context, Arguments a) {
           return Number::ofBool(isInstance(context, a[0].value, a[1]));
         });
  python.members["NotImplemented"] = Value::make(Hint{Hint::NotImplemented});
  // A `class` statement knows these by their names, and does not call them.
  for (StringRef name : {"property", "staticmethod", "classmethod"})
    define(python, name, "function",
           [name](Context &context, Arguments) -> Value {
             context.fail(diag::expected, "'" + name.str() + "'",
                          "the first decorator of a method", "used elsewhere");
           });

  enums.members["Enum"] = Value::make(Hint{Hint::Enum});
  enums.members["IntEnum"] = Value::make(Hint{Hint::IntEnum});
  define(enums, "auto", "",
         [](Context &, Arguments) { return Value::make(Hint{Hint::Auto}); });
}

} // namespace kdsl::frontend
