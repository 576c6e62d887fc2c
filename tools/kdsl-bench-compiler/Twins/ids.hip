#include "prelude.hip"

KERNEL ids(long *out, long, long rows, long columns, int workDim) {
  long item =
      (globalId(2) * globalSize(1) + globalId(1)) * globalSize(0) + globalId(0);
  for (int d = 0; d < 3; ++d) {
    long *row = out + (item * rows + d) * columns;
    row[0] = globalId(d);
    row[1] = threadIdx(d);
    row[2] = blockIdx(d);
    row[3] = globalSize(d);
    row[4] = blockDim(d);
    row[5] = gridDim(d);
    row[6] = workDim;
  }
}
