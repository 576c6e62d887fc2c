#include "wave_reduce.cu"
#include "wave_scan.cu"

extern "C" __global__ void group_scan(const int *__restrict__ x,
                                      int *__restrict__ out, int n) {
  __shared__ int wave_totals[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x % 32, wave = threadIdx.x / 32;

  int prefix = wave_prefix_sum(i < n ? x[i] : 0);
  if (lane == 31)
    wave_totals[wave] = prefix;
  __syncthreads();

  prefix += wave_sum(lane < wave ? wave_totals[lane] : 0);
  if (i < n)
    out[i] = prefix;
}
