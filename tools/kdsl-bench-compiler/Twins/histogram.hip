#include "prelude.hip"

constexpr int binCount = 256;

KERNEL histogram(const unsigned char *data, long size, unsigned *counts, long) {
  SHARED unsigned bins[binCount];
  for (int value = threadIdx(0); value < binCount; value += blockDim(0))
    bins[value] = 0;
  syncThreads();

  for (long i = globalId(0); i < size; i += globalSize(0))
    atomicAdd(&bins[data[i]], 1U);
  syncThreads();

  for (int value = threadIdx(0); value < binCount; value += blockDim(0))
    atomicAdd(&counts[value], bins[value]);
}
