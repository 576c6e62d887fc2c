// The benchmarks. Benchmark.cpp gives their names and sizes.

#ifndef KDSL_TOOLS_BENCH_BENCHMARKS_BENCHMARKS_H
#define KDSL_TOOLS_BENCH_BENCHMARKS_BENCHMARKS_H

#include "Benchmark.h"

namespace kdsl::bench {

// The library, through plans.
Contest sum(const Setting &);
Contest rowSums(const Setting &);
Contest columnSums(const Setting &);
Contest shortRows(const Setting &);
Contest prefixSums(const Setting &);
Contest sortKeys(const Setting &);
Contest transposition(const Setting &);
Contest matrixProduct(const Setting &);
Contest raggedProducts(const Setting &);
Contest shortFft(const Setting &);
Contest longFft(const Setting &);
Contest kdeOfOne(const Setting &);
Contest kdeOfThree(const Setting &);

// The matrix cores.
struct CoreProduct {
  ScalarKind factor;
  /// What a GPU gets unless the user gives a size.
  int64_t rows, inner, columns, batches = 1;
  /// As in BLAS, but for C's order: "NT" is a @ b.T.
  std::array<char, 3> transposes = {"NT"};
};
Contest coreProduct(const Setting &, CoreProduct);
Contest libraryAttention(const Setting &, bool isCausal, int64_t headSize);
Contest gemmExample(const Setting &);
Contest attentionExample(const Setting &);

// Single kernels.
Contest saxpy(const Setting &);
Contest tiledMatmul(const Setting &);
Contest byteHistogram(const Setting &);
Contest minimum(const Setting &);
Contest waveReduce(const Setting &);
Contest waveScan(const Setting &);
Contest groupScan(const Setting &);
Contest treeScan(const Setting &);
Contest stencil(const Setting &);
Contest reduction(const Setting &);
Contest sharedScan(const Setting &);
Contest tiledKde(const Setting &);

// What the host waits for.
Contest compileMatmul(const Setting &);
Contest firstGemm(const Setting &);
Contest launchSaxpy(const Setting &);
Contest launchSum(const Setting &);
Contest stepWithProbes(const Setting &);
Contest oneOffSum(const Setting &);
Contest oneOffSort(const Setting &);

} // namespace kdsl::bench

#endif // KDSL_TOOLS_BENCH_BENCHMARKS_BENCHMARKS_H
