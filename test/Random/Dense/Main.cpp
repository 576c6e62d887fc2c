// kdsl-dense: runs kernels full of short random expressions on a device, and
// shrinks each that disagrees with an independent evaluation.

#include "../Sweep.h"
#include "Generator.h"
#include "Kernel.h"

using namespace fuzz::dense;

static constexpr size_t expressionsPerKernel = 50;

static Kernel generate(uint64_t seed) {
  Dice dice(seed);
  Kernel kernel = {.hasWideWaves = dice.chance(15),
                   .isByItem = dice.chance(20),
                   .isSpecialized = dice.chance(60)};
  while (kernel.expressions.size() < expressionsPerKernel)
    kernel.expressions.push_back(Generator(dice).run());
  return kernel;
}

static std::string check(const kdsl::Device &device, uint64_t seed) {
  Kernel kernel = generate(seed);
  std::optional<Kernel::Failure> failure = kernel.check(device);
  if (!failure)
    return "";
  kernel = shrink(kernel, device);
  return kernel.source() + "\n" +
         (kernel.isSpecialized ? "In a private version: " : "") +
         kernel.check(device).value_or(*failure).text + "\n";
}

int main(int argc, char **argv) {
  return fuzz::Sweep{
      .program = "kdsl-dense",
      .quickCount = 40,
      .fullCount = 4000,
      .noun =
          "kernels of " + std::to_string(expressionsPerKernel) + " expressions",
      .describe = [](uint64_t seed) { return generate(seed).source(); },
      .check = check}
      .run(argc, argv);
}
