// CUB is a library of templates, so nvcc builds this module round it. As in
// CUB, a call with no `space` only tells how many bytes it needs.

#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

extern "C" int cubSum(void *space, size_t *bytes, const float *in, float *out,
                      int count) {
  return cub::DeviceReduce::Sum(space, *bytes, in, out, count);
}

extern "C" int cubScan(void *space, size_t *bytes, const int *in, int *out,
                       int count) {
  return cub::DeviceScan::InclusiveSum(space, *bytes, in, out, count);
}

extern "C" int cubSort(void *space, size_t *bytes, const unsigned *in,
                       unsigned *out, int count) {
  return cub::DeviceRadixSort::SortKeys(space, *bytes, in, out, count);
}

extern "C" int cubSortPairs(void *space, size_t *bytes, const int *keys,
                            int *sortedKeys, const int *values,
                            int *sortedValues, int count) {
  return cub::DeviceRadixSort::SortPairs(space, *bytes, keys, sortedKeys,
                                         values, sortedValues, count);
}

extern "C" int cubSelect(void *space, size_t *bytes, const float *in,
                         const bool *flags, float *out, int64_t *kept,
                         int count) {
  return cub::DeviceSelect::Flagged(space, *bytes, in, flags, out, kept, count);
}

extern "C" int cubPartition(void *space, size_t *bytes, const float *in,
                            const bool *flags, float *out, int64_t *kept,
                            int count) {
  return cub::DevicePartition::Flagged(space, *bytes, in, flags, out, kept,
                                       count);
}

extern "C" int cubFlatNonzero(void *space, size_t *bytes, const bool *flags,
                              int64_t *out, int64_t *kept, int count) {
  return cub::DeviceSelect::Flagged(space, *bytes,
                                    thrust::counting_iterator<int>(0), flags,
                                    out, kept, count);
}

extern "C" int cubUnique(void *space, size_t *bytes, const int *in, int *out,
                         int64_t *kept, int count) {
  return cub::DeviceSelect::Unique(space, *bytes, in, out, kept, count);
}

extern "C" int cubRunLengths(void *space, size_t *bytes, const int *in,
                             int *firsts, int64_t *lengths, int64_t *runs,
                             int count) {
  return cub::DeviceRunLengthEncode::Encode(space, *bytes, in, firsts, lengths,
                                            runs, count);
}

extern "C" int cubSumByKey(void *space, size_t *bytes, const int *keys,
                           const float *values, int *firsts, float *totals,
                           int64_t *runs, int count) {
  return cub::DeviceReduce::ReduceByKey(space, *bytes, keys, firsts, values,
                                        totals, runs, cuda::std::plus<>(),
                                        count);
}

extern "C" int cubScanByKey(void *space, size_t *bytes, const int *keys,
                            const float *in, float *out, int count) {
  return cub::DeviceScan::InclusiveSumByKey(space, *bytes, keys, in, out,
                                            count);
}

extern "C" int cubSegmentedSum(void *space, size_t *bytes, const float *in,
                               const int *offsets, float *out, int segments) {
  return cub::DeviceSegmentedReduce::Sum(space, *bytes, in, out, segments,
                                         offsets, offsets + 1);
}

extern "C" int cubSegmentedSort(void *space, size_t *bytes, const float *in,
                                const int *offsets, float *out, int count,
                                int segments) {
  return cub::DeviceSegmentedSort::StableSortKeys(
      space, *bytes, in, out, count, segments, offsets, offsets + 1);
}
