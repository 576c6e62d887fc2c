__device__ int wave_sum(int value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

extern "C" __global__ void wave_reduce(const int *__restrict__ x,
                                       int *__restrict__ total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int partial = wave_sum(i < n ? x[i] : 0);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, partial);
}
