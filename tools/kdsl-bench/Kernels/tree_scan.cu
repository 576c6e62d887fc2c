constexpr int ITEMS = 128, SPAN = 2 * ITEMS;

extern "C" __global__ void tree_scan(const int *__restrict__ x,
                                     int *__restrict__ out, int n) {
  __shared__ int tree[SPAN];
  int item = threadIdx.x, start = blockIdx.x * SPAN;
  for (int half = 0; half < 2; ++half) {
    int i = item + half * ITEMS;
    tree[i] = start + i < n ? x[start + i] : 0;
  }

  for (int stride = 1; stride < ITEMS; stride *= 2) {
    __syncthreads();
    int right = 2 * stride * (item + 1) - 1;
    if (right < SPAN)
      tree[right] += tree[right - stride];
  }
  __syncthreads();

  if (item == 0)
    tree[SPAN - 1] = 0;
  for (int stride = ITEMS; stride > 0; stride /= 2) {
    int right = 2 * stride * (item + 1) - 1;
    if (right < SPAN) {
      int left = tree[right - stride];
      tree[right - stride] = tree[right];
      tree[right] += left;
    }
    __syncthreads();
  }

  for (int half = 0; half < 2; ++half) {
    int i = item + half * ITEMS;
    if (start + i < n)
      out[start + i] = tree[i];
  }
}
