// Arrays: making them, indexing them, and reading and writing their elements.

#ifndef KDSL_FRONTEND_SEMANTICS_ARRAYS_H
#define KDSL_FRONTEND_SEMANTICS_ARRAYS_H

#include "Context.h"

namespace kdsl::frontend {

/// An array at `base`. `strides` is empty if the type is contiguous.
Value makeArray(Context &context, Type type, mlir::Value base,
                ArrayRef<Number> shape, ArrayRef<Number> strides,
                StringRef name);

/// The number of elements.
Number arraySize(Context &context, const Array &array);

/// The elements that a slice picks from an axis.
struct SliceBounds {
  Number start, count, step;
};
SliceBounds resolveSlice(Context &context, const Slice &slice,
                         const Number &extent);

/// `array[index]` as a view, which has no axes if it is one element. Reports
/// call it `fallbackName` if the array has no name.
Array indexArray(Context &context, const Array &array, const Argument &index,
                 StringRef fallbackName);

/// Like indexArray, but the index must pick one element.
Array indexElement(Context &context, const Array &array, const Argument &index,
                   StringRef fallbackName);

/// `array[index]`, for one integer.
Array rowOf(Context &context, const Array &array, const Number &index);

/// The `part` that starts at `byte` in each element.
Array viewPart(Context &context, const Array &array, const Type &part,
               const Number &byte);

/// `element[index]` where it lies, if `element` is a tuple or a record, and the
/// type of that member is known.
std::optional<Array> indexMember(Context &context, const Array &element,
                                 const Argument &index, StringRef spelling);

/// `view` itself, except under `@cuda.jit`, where elements that are small fixed
/// arrays become further axes.
Array referTo(Context &context, const Array &view);

/// The element if `view` has no axes, and else `view`. Under `@cuda.jit`, only
/// a number is read, and a record stays a view.
Value readView(Context &context, const Array &view);
/// The same of each of the first `count` rows.
std::vector<Value> readRows(Context &context, const Array &array,
                            uint64_t count);

/// `element` has no axes.
Value loadElement(Context &context, const Array &element);
/// Casts `value` to the element's type.
void storeElement(Context &context, const Array &element, const Value &value);

/// Call before writing to `space`: keeps the statement's loads ahead of it.
void keepLockStep(Context &context, ir::Space space);

/// For a bound or a step, where a huge `uint64` must not turn negative.
Number clampToInt64(Context &context, const Number &number);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_ARRAYS_H
