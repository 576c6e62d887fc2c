// Selections, segments and searches.

#include "Library.h"

using namespace kdsl;
using namespace kdsl::python;

static void bindCompactions(nb::module_ &m) {
  defineCall(
      m, "select",
      +[](const Input &x, const Input &flags, const Stream &stream) {
        return kdsl::select(x, flags, stream);
      });
  m.def("plan_select", planSelect, withoutGil);
  defineCall(
      m, "partition",
      +[](const Input &x, const Input &flags, const Stream &stream) {
        return partition(x, flags, stream);
      });
  m.def("plan_partition", planPartition, withoutGil);
  defineCall(
      m, "flatnonzero", +[](const Input &x, const Stream &stream) {
        return AnyArray(flatNonzero(x, stream));
      });
  m.def("plan_flatnonzero", planFlatNonzero, withoutGil);
  defineCall(
      m, "unique",
      +[](const Input &x, const Stream &stream) { return unique(x, stream); });
  m.def("plan_unique", planUnique, withoutGil);
  defineCall(
      m, "run_lengths", +[](const Input &x, const Stream &stream) {
        return runLengths(x, stream);
      });
  m.def("plan_run_lengths", planRunLengths, withoutGil);
  defineCall(
      m, "reduce_by_key",
      +[](const Input &keys, const Input &x, const Operation &operation,
          const Stream &stream) {
        return reduceByKey(keys, x, operation, stream);
      });
  m.def("plan_reduce_by_key", planReduceByKey, withoutGil);
}

static void bindSegments(nb::module_ &m) {
  defineCall(
      m, "segment_reduce",
      +[](const Input &x, const AnyArray &offsets, const Operation &operation,
          const Stream &stream) {
        return segmentedReduce(x, offsets, operation, stream);
      });
  m.def("plan_segment_reduce", planSegmentedReduce, withoutGil);
  nb::class_<SegmentedScanOptions>(m, "SegmentedScanOptions")
      .def(nb::init<bool, bool>());
  defineCall(
      m, "segment_scan",
      +[](const Input &x, const AnyArray &offsets, const Operation &operation,
          const SegmentedScanOptions &options, const Stream &stream) {
        return segmentedScan(x, offsets, operation, options, stream);
      });
  m.def("plan_segment_scan", planSegmentedScan, withoutGil);
  defineCall(
      m, "segment_sort",
      +[](const AnyArray &keys, const std::optional<AnyArray> &values,
          const AnyArray &offsets, bool descending, const Stream &stream) {
        segmentedSort(keys, values, offsets, descending, stream);
      });
  m.def("plan_segment_sort", planSegmentedSort, withoutGil);
}

static void bindSearches(nb::module_ &m) {
  nb::enum_<Side>(m, "Side")
      .value("left", Side::Left)
      .value("right", Side::Right);
  defineCall(
      m, "searchsorted",
      +[](const AnyArray &sorted, const Input &x, Side side,
          const Stream &stream) {
        return AnyArray(searchSorted(sorted, x, side, stream));
      });
  m.def("plan_searchsorted", planSearchSorted, withoutGil);
  nb::class_<TopKOptions>(m, "TopKOptions").def(nb::init<int64_t, int, bool>());
  defineCall(
      m, "topk",
      +[](const Input &x, const TopKOptions &options, const Stream &stream) {
        return topK(x, options, stream);
      });
  m.def("plan_topk", planTopK, withoutGil);
}

void python::bindSelections(nb::module_ &m) {
  bindCompactions(m);
  bindSegments(m);
  bindSearches(m);
}
