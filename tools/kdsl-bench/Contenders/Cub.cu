// CUB is a library of templates, so nvcc builds this module round it. As in
// CUB, a call with no `space` only tells how many bytes it needs.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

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
