// The part of NumPy that makes constant arrays.

#include "Define.h"

#include "../Semantics/Containers.h"

#include <numbers>

namespace kdsl::frontend {

static ScalarKind expectDtype(Context &context, const Argument &dtype) {
  Type type = expectType(context, dtype, "'dtype'");
  if (!type.isScalar())
    failExpected(context, dtype, "'dtype'", "a type of numbers");
  return type.scalar();
}

static void findType(Context &context, const Value &value,
                     std::optional<Number> &common, size_t depth) {
  context.limit(depth, maxArrayRank, "axes");
  if (const Number *number = value.number()) {
    // NumPy gives a literal its full type first.
    Number own = Number::zero(settle(context, *number).type);
    common =
        Number::zero(common ? unify(Rules::Numba, *common, own) : own.type);
  } else if (!value.is(Value::Kind::String)) {
    for (const Value &item : iterate(context, {value, context.here}))
      findType(context, item, common, depth + 1);
  }
}

static Value makeArrayOf(Context &context, Arguments a) {
  auto place = context.at(a[0].range);
  expectCompileTime(context, a[0], "the elements of an np.array");
  if (!lengthOf(a[0].value))
    failExpected(context, a[0], "the argument", "a sequence");
  std::optional<Number> common;
  findType(context, a[0].value, common, 0);
  return makeConstantArray(context, a[0].value,
                           a[1]     ? expectDtype(context, a[1])
                           : common ? common->kind()
                                    : ScalarKind::Float64);
}

static Value makeZeros(Context &context, Arguments a) {
  const std::vector<Value> *items = itemsOf(a[0].value);
  ArrayRef<Value> extents = items ? ArrayRef(*items) : a[0].value;
  context.limit(extents.size(), maxArrayRank, "axes");
  Value nested = Number::literal(0);
  for (const Value &extent : llvm::reverse(extents)) {
    Int128 count =
        expectConstantInteger(context, {extent, a[0].range}, "an extent");
    if (count < 0)
      context.failAt(a[0].range, diag::expected, "an extent", "at least 0",
                     toString(*extent.number()));
    context.allocate(std::min<Int128>(count, UINT64_MAX));
    nested = makeList(context, std::vector(size_t(count), nested));
  }
  return makeConstantArray(
      context, nested, a[1] ? expectDtype(context, a[1]) : ScalarKind::Float64);
}

void defineNumPy(Module &numpy) {
  define(numpy, "array", "object, dtype?", makeArrayOf);
  define(numpy, "zeros", "shape, dtype?", makeZeros);
  // For `isinstance` and annotations, which know it by its name.
  define(numpy, "ndarray", "*", [](Context &context, Arguments) -> Value {
    context.fail(diag::notCallable, "np.ndarray; use kdsl.local.array");
  });
  numpy.members["pi"] = Number::floatLiteral(std::numbers::pi);
  numpy.members["e"] = Number::floatLiteral(std::numbers::e);
  numpy.members["inf"] = Number::floatLiteral(INFINITY);
  numpy.members["nan"] = Number::floatLiteral(NAN);
}

} // namespace kdsl::frontend
