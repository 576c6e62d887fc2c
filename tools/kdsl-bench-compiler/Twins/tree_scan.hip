#include "prelude.hip"

constexpr int items = 128, span = 2 * items;

KERNEL tree_scan(const int *x, long size, int *out, long) {
  SHARED int tree[span];
  int item = threadIdx(0);
  long start = long(blockIdx(0)) * span;
  for (int k = 0; k < 2; ++k) {
    int i = item + k * items;
    tree[i] = start + i < size ? x[start + i] : 0;
  }

  int stride = 1;
  for (; stride < items; stride *= 2) {
    syncThreads();
    int right = 2 * stride * (item + 1) - 1;
    if (right < span)
      tree[right] += tree[right - stride];
  }
  syncThreads();

  if (item == 0)
    tree[span - 1] = 0;
  for (; stride > 0; stride /= 2) {
    int right = 2 * stride * (item + 1) - 1;
    if (right < span) {
      int left = tree[right - stride];
      tree[right - stride] = tree[right];
      tree[right] += left;
    }
    syncThreads();
  }

  for (int k = 0; k < 2; ++k) {
    int i = item + k * items;
    if (start + i < size)
      out[start + i] = tree[i];
  }
}
