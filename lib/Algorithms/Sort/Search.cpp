#include "kdsl/Algorithms/Sort/Search.h"

#include "kdsl/Algorithms/Primitives/Select.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Algorithms/Sort/Sort.h"
#include "kdsl/Plan/Internal/Selection.h"

using namespace kdsl;
using namespace kdsl::planning;

void kdsl::planUnique(PlanBuilder &builder, const Input &values,
                      const Output &distinct, const Output &count) {
  AnyArray sorted = builder.temporary(values.type(), values.shape());
  planCopy(builder, values, sorted);
  planSort(builder, sorted.reshape(sorted.size()));
  planDropRepeats(builder, sorted, distinct.fedBy(values), count);
}

AnyArray kdsl::unique(const Input &values, const OptionalStream &stream) {
  Selection selection(values, stream);
  AnyArray distinct = selection.output(values.type());
  selection.run([](auto &...each) { planUnique(each...); }, values, distinct);
  return selection.cut(distinct);
}

void kdsl::planSearchSorted(PlanBuilder &builder, const AnyArray &sorted,
                            const Input &values, const Output &positions,
                            Side side) {
  if (sorted.rank() != 1 || !sorted.element().isScalar())
    rt::refuse("a search needs a sorted vector of numbers, not ",
               sorted.type().str());
  if (values.type() != sorted.element())
    rt::refuse("cannot search among ", sorted.element().str(), " for ",
               values.type().str(), "; add a Transform::cast");
  requireShape("the positions of the search", positions.shape(),
               values.shape());
  Input found = values.then(
      {Symbol::library("sort.search",
                       side == Side::Left ? "search_left" : "search_right"),
       {Extra::whole(sorted)}});
  requireNoOverlap(builder, "a search", {found}, positions, InPlace::Yes);
  Coordinates row = Axes().split(values.shape().rank());
  addMap(builder, found.reader(row), positions.writer(row, ScalarKind::Int64),
         1, values.shape().elements());
}

Array<int64_t> kdsl::searchSorted(const AnyArray &sorted, const Input &values,
                                  Side side, const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const AnyArray &sorted,
                     const Input &values, Side side) {
    planSearchSorted(builder, sorted, values,
                     builder.result(ScalarKind::Int64, values.shape()), side);
  };
  return callForResult(stream, addSteps, sorted, values, side).as<int64_t>();
}
