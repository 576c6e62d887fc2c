// Tuples, lists, dicts, strings and ranges, as Python treats them.

#ifndef KDSL_FRONTEND_SEMANTICS_CONTAINERS_H
#define KDSL_FRONTEND_SEMANTICS_CONTAINERS_H

#include "Context.h"

namespace kdsl::frontend {

Value makeString(Context &context, std::string text);
Value makeList(Context &context, std::vector<Value> items);
Value makeDict(Context &context);

/// The items of a tuple or a list.
const std::vector<Value> *itemsOf(const Value &value);

/// An `np.array`, which is a List with a `dtype`.
bool isConstantArray(const Value &value);
/// A copy of nested sequences of numbers.
Value makeConstantArray(Context &context, const Value &source,
                        ScalarKind dtype);
SmallVector<size_t> shapeOfConstant(const Value &array);

/// How many items iterating over `value` gives. Unset if that is not known at
/// compile time, or `value` is no container.
std::optional<Int128> lengthOf(const Value &value);

/// Like lengthOf, but fails.
Int128 iterationCount(Context &context, const Value &value);
/// The item at `position` of an iteration.
Value iterationItem(const Value &value, Int128 position);
/// All the items of an iteration.
std::vector<Value> iterate(Context &context, const Argument &iterable);
/// Whether an iteration's length is known only at run time.
bool hasRunTimeLength(const Value &iterable);
/// An iteration that a loop can take by run-time positions.
Rows rowsOf(Context &context, const Value &iterable);

/// All the items of an iteration that must have `count`.
std::vector<Value> unpack(Context &context, const Value &value, size_t count);

/// Null if the dict lacks the key.
const Value *findKey(Context &context, const Dict &dict, const Value &key);
void setKey(Context &context, const Dict &dict, const Value &key, Value value);

/// Fails unless the running code may change this list or dict.
void requireMutable(Context &context, const Value &container);

/// `container[index]`, for anything that lengthOf knows. Checks of a
/// run-time index call the container `spelling`.
Value getItem(Context &context, const Value &container, const Argument &index,
              StringRef spelling);
void setItem(Context &context, const Value &container, const Argument &index,
             const Value &value);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_CONTAINERS_H
