constexpr int BINS = 256;

extern "C" __global__ void histogram(const unsigned char *__restrict__ data,
                                     unsigned *__restrict__ counts, int n) {
  __shared__ unsigned bins[BINS];
  for (int value = threadIdx.x; value < BINS; value += blockDim.x)
    bins[value] = 0;
  __syncthreads();

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    atomicAdd(&bins[data[i]], 1);
  __syncthreads();

  for (int value = threadIdx.x; value < BINS; value += blockDim.x)
    atomicAdd(&counts[value], bins[value]);
}
