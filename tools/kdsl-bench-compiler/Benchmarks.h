// Each of these prints a table.

#ifndef KDSL_BENCH_COMPILER_BENCHMARKS_H
#define KDSL_BENCH_COMPILER_BENCHMARKS_H

namespace kdsl::bench {

// With `quick`, they do only enough to show that they work.

/// The examples' AMD code beside clang's for their twins, in the emulator.
void compareCode(bool quick);
/// A whole process that compiles the tiled matmul, beside clang's.
void timeColdCompile(bool quick);
/// Time and memory for kernels of 1,000 to 10,000 statements.
void timeGrowth(bool quick);

} // namespace kdsl::bench

#endif // KDSL_BENCH_COMPILER_BENCHMARKS_H
