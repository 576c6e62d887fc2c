#include "prelude.hip"

constexpr int tile = 16;

KERNEL matmul(const float *a, long rows, long inner, const float *b, long,
              long columns, float *c, long, long width) {
  SHARED float aTile[tile][tile], bTile[tile][tile];
  int x = threadIdx(0), y = threadIdx(1);
  long column = globalId(0), row = globalId(1);

  float total = 0;
  for (long start = 0; start < inner; start += tile) {
    aTile[y][x] =
        row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    bTile[y][x] = start + y < inner && column < columns
                      ? b[(start + y) * columns + column]
                      : 0;
    syncThreads();
#pragma unroll
    for (int k = 0; k < tile; ++k)
      total += aTile[y][k] * bTile[k][x];
    syncThreads();
  }

  if (row < rows && column < columns)
    c[row * width + column] = total;
}
