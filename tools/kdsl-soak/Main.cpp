// Shows whether memory grows with use: compiles ever new kernels, launches each
// a hundred times, checks the results, and prints what the process holds.
//
//   kdsl-soak [DEVICE [COMPILES]]

#include "kdsl/kdsl.h"

#include <cstdio>
#include <fstream>
#include <malloc.h>
#include <unistd.h>

using namespace kdsl;

static constexpr int launchesForEachCompile = 100, size = 64, rows = 10;

static void requireAll(const AnyArray &array, int64_t value) {
  if (array.as<int64_t>().download() != std::vector(size, value))
    throw std::runtime_error("a result is wrong");
}

/// A kernel of a module that is then dropped.
static void useOwnKernel(const Device &device, int64_t step) {
  Kernel add =
      Module::fromString(R"(
import kdsl

STEP = 0

@kdsl.kernel
def add(x):
    x[kdsl.global_id(0)] += STEP
)",
                         {.definitions = {{"STEP", std::to_string(step)}}})
          .kernel();
  auto x = device.zeros<int64_t>(size);
  Stream stream = device.createStream();
  for (int i = 0; i < launchesForEachCompile; ++i) {
    add[{1, size, stream}](x);
    stream.record();
  }
  requireAll(x, step * launchesForEachCompile);
}

/// A kernel that the library keeps. Each record type needs one of its own.
static void useLibraryKernel(const Device &device, int64_t serial) {
  Type record = Type::record("Box", {"field" + std::to_string(serial)},
                             {ScalarKind::Int64});
  auto from = device.upload(std::vector(size, serial)),
       to = device.zeros<int64_t>(size);
  PlanBuilder builder(device);
  planCopy(builder, AnyArray(from.buffer(), record, size),
           AnyArray(to.buffer(), record, size));
  Plan plan = builder.build();
  for (int i = 0; i < launchesForEachCompile; ++i)
    plan.run();
  requireAll(to, serial);
}

static void printRow(int compiles) {
  auto count = [](auto entries) { return std::distance(entries, {}); };
  double total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  std::ifstream maps("/proc/self/maps");
  struct mallinfo2 heap = mallinfo2();
  std::printf("%8d %9d %9.2f %13.1f %9td %6td\n", compiles,
              compiles * launchesForEachCompile,
              double(heap.uordblks + heap.hblkhd) / (1 << 20),
              resident * getpagesize() / (1 << 20),
              std::count(std::istreambuf_iterator(maps), {}, '\n'),
              count(std::filesystem::directory_iterator("/proc/self/fd")));
  std::fflush(stdout);
}

int main(int argc, char **argv) try {
  int compiles = argc > 2 ? std::stoi(argv[2]) : 1000;
  if (argc > 3 || compiles < rows) {
    std::fputs("usage: kdsl-soak [DEVICE [COMPILES]], with 10 or more\n",
               stderr);
    return 2;
  }
  // Every kernel is to be compiled, and none is worth keeping.
  setDiskCacheOptions({});
  Device device = Device::open(argc > 1 ? argv[1] : "auto");
  std::puts("compiles  launches  heap MiB  resident MiB  mappings  files");
  for (int done = 1; done <= compiles; ++done) {
    // The library's go first, so that the last rows involve no cache.
    (done <= compiles * 7 / 10 ? useLibraryKernel : useOwnKernel)(device, done);
    if (done % (compiles / rows) == 0)
      printRow(done);
  }
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "kdsl-soak: %s\n", error.what());
  return 1;
}
