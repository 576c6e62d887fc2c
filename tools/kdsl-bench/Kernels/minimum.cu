constexpr int ITEMS = 256;

extern "C" __global__ void minimum(const float *__restrict__ x,
                                   float *__restrict__ out, int n) {
  float least = __int_as_float(0x7f800000);
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
       i += gridDim.x * blockDim.x)
    least = fminf(least, x[i]);

  __shared__ float partial[ITEMS];
  int item = threadIdx.x;
  partial[item] = least;
  for (int half = ITEMS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (item < half)
      partial[item] = fminf(partial[item], partial[item + half]);
  }
  if (item == 0)
    out[blockIdx.x] = partial[0];
}
