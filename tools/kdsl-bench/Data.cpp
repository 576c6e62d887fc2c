#include "Data.h"

#include <future>

using namespace kdsl;
using namespace kdsl::bench;

static Kernel helper(std::string_view name) {
  // Never destroyed: by then, the drivers that hold its kernels may be gone.
  static const auto *module =
      new Module(Module::fromString(sourceOf("data.kdsl"), {}, "data.kdsl"));
  return module->kernel(name);
}

void bench::runHelper(const Device &device, std::string_view kernel,
                      int64_t count, const std::vector<Argument> &arguments) {
  // A GPU needs many groups, and a CPU's cache wants neighbours in one group.
  int64_t groups = groupsFor(count, 256);
  helper(kernel).launch(
      {isGpu(device) ? std::min<int64_t>(groups, 4096) : groups, 256, device},
      arguments);
}

bool bench::findsNoFault(const Device &device, std::string_view kernel,
                         int64_t count, std::vector<Argument> arguments) {
  auto fault = device.zeros<int32_t>(1);
  arguments.emplace_back(fault);
  runHelper(device, kernel, count, arguments);
  return fault.download()[0] == 0;
}

void bench::randomize(const AnyArray &array, uint64_t seed) {
  runHelper(array.device(), "randomize", array.size(),
            {array.reshape(-1), seed});
}

void bench::occupy(const Array<float> &sink, double milliseconds) {
  // Each step waits for the last, for 4 cycles or more, at 2 GHz or less.
  helper("occupy")[{1, 1}](int32_t(milliseconds * 500'000), sink);
}

int64_t bench::waveSizeOf(const Device &device) {
  auto size = device.empty<int64_t>(1);
  helper("wave_size")[{1, 1}](size);
  return size.download()[0];
}

Judge bench::matchesArray(const AnyArray &output,
                          std::function<AnyArray()> expect,
                          Tolerance tolerance) {
  auto expected = std::async(std::launch::deferred, std::move(expect)).share();
  return [=] {
    return expected.get().size() == output.size() &&
           findsNoFault(output.device(), "compare", output.size(),
                        {output.reshape(-1), expected.get(), tolerance.absolute,
                         tolerance.relative});
  };
}

Judge bench::foldsTo(const AnyArray &output,
                     std::function<std::vector<double>()> expect,
                     double tolerance) {
  int64_t rows = output.shape()[0], columns = output.shape()[1];
  int64_t bands = std::clamp<int64_t>((1 << 18) / columns, 1, rows);
  auto totals = output.device().empty<double>(columns);
  return [=, isRight = matches(totals, std::move(expect), {tolerance})] {
    totals.buffer().fill(0);
    runHelper(output.device(), "fold", bands * columns,
              {output, bands, totals});
    return isRight();
  };
}

std::vector<double> bench::foldOfRandom(uint64_t seed, int64_t rows,
                                        int64_t columns) {
  std::vector<double> signs = tabulate(rows, signOfRow);
  return tabulate(columns, [&](int64_t column) {
    return sumOver(0, rows, [&](int64_t row) {
      return signs[row] * randomReal(seed, row * columns + column);
    });
  });
}
