// Ids and sizes, and barriers.

#include "Define.h"

namespace kdsl::frontend {

/// `beyond` is the value along a dimension that no launch has.
template <typename Op>
static Builtin::Body perDimension(int beyond) {
  return [beyond](Context &context, Arguments a) {
    Term dimension{context, expectInteger(context, a[0], "a dimension")};
    context.kernel();
    Number result = Number::int64(beyond);
    for (int d : {0, 1, 2}) {
      Term matches = dimension == Number::int64(d);
      if (!matches.value.equals(0))
        result = matches.choose(
            Number::computed(ScalarKind::Int64,
                             context.create<Op>(ir::Dimension(d))),
            result);
    }
    return result;
  };
}

template <typename Op>
static Value query(Context &context, Arguments) {
  return Number::computed(ScalarKind::Int64, context.create<Op>());
}

static Value barrier(Context &context, Arguments a) {
  // Every barrier orders all of memory, whatever the flags.
  if (!a.empty() && a[0])
    expectInteger(context, a[0], "'flags'");
  context.create<ir::BarrierOp>();
  return Value::none();
}

void defineWorkItems(Module &operations) {
  define(operations, "global_id", "dim", perDimension<ir::GlobalIdOp>(0));
  define(operations, "local_id", "dim", perDimension<ir::LocalIdOp>(0));
  define(operations, "group_id", "dim", perDimension<ir::GroupIdOp>(0));
  define(operations, "global_size", "dim", perDimension<ir::GlobalSizeOp>(1));
  define(operations, "local_size", "dim", perDimension<ir::LocalSizeOp>(1));
  define(operations, "num_groups", "dim", perDimension<ir::NumGroupsOp>(1));
  define(operations, "work_dim", "", query<ir::WorkDimOp>);
  define(operations, "lane_id", "", query<ir::LaneIdOp>);
  define(operations, "wave_id", "", query<ir::WaveIdOp>);

  define(operations, "barrier", "", barrier);
  define(operations, "flagged_barrier", "flags?", barrier);
  define(operations, "grid_barrier", "", [](Context &context, Arguments) {
    context.create<ir::GridBarrierOp>();
    return Value::none();
  });
  operations.members["local_flag"] = Number::literal(0);
  operations.members["global_flag"] = Number::literal(1);
}

} // namespace kdsl::frontend
