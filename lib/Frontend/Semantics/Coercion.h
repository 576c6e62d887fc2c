// Checks that a value is of the kind that its place needs, and converts it.

#ifndef KDSL_FRONTEND_SEMANTICS_COERCION_H
#define KDSL_FRONTEND_SEMANTICS_COERCION_H

#include "Context.h"

namespace kdsl::frontend {

/// Says that `what` must be `wanted`, and what the argument is instead.
[[noreturn]] void failExpected(Context &context, const Argument &argument,
                               const llvm::Twine &what, StringRef wanted);

/// In each of these, `what` names the argument for the error.
const Number &expectNumber(Context &context, const Argument &argument,
                           StringRef what);
/// A bool counts as an integer, as in Python.
const Number &expectInteger(Context &context, const Argument &argument,
                            StringRef what);
Int128 expectConstantInteger(Context &context, const Argument &argument,
                             StringRef what);
bool expectConstantBool(Context &context, const Argument &argument,
                        StringRef what);
StringRef expectString(Context &context, const Argument &argument,
                       StringRef what);
const Array &expectArray(Context &context, const Argument &argument,
                         StringRef what);
Type expectType(Context &context, const Argument &argument, StringRef what);
/// A type that an array can hold.
Type expectElementType(Context &context, const Argument &argument,
                       StringRef what);
void expectCompileTime(Context &context, const Argument &argument,
                       StringRef what);

/// A type, Python's `int` and its kin, or a tuple of these.
std::optional<Type> asType(Context &context, const Value &value);

/// Refuses a type too large or too deep to walk over.
Type checkedType(Context &context, Type type);

/// A tuple or a record, as `type` says.
Value makeAggregate(Context &context, std::vector<Value> items,
                    const Type &type);

/// What calling a type, or storing to an element, does.
Value castValue(Context &context, const Value &value, const Type &type);

/// Checks `value` against its declaration. A number converts within its
/// category, or to a higher one.
Value conform(Context &context, const Value &value,
              const Annotation &annotation, const llvm::Twine &what);

/// Marks the open numbers in `value` as those of a variable that changes.
Value startVariable(Context &context, const Value &value);

/// Under Numba's rules, settles the open numbers in `value`.
Value applyRules(Context &context, const Value &value);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_COERCION_H
