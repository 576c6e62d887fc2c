__device__ int wave_prefix_sum(int value) {
  int lane = threadIdx.x % 32;
  for (int distance = 1; distance < 32; distance *= 2) {
    int below = __shfl_up_sync(~0u, value, distance);
    if (lane >= distance)
      value += below;
  }
  return value;
}

extern "C" __global__ void wave_scan(const int *__restrict__ x,
                                     int *__restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int prefix = wave_prefix_sum(i < n ? x[i] : 0);
  if (i < n)
    out[i] = prefix;
}
