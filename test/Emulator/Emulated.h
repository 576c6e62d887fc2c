// A fixture that runs clang's kernels on each emulated GPU and wave size.

#ifndef KDSL_TEST_EMULATOR_EMULATED_H
#define KDSL_TEST_EMULATOR_EMULATED_H

#include "Inputs/Types.h"

#include "kdsl/Emulator/Emulator.h"
#include "kdsl/Runtime/Chip.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

struct Gpu {
  std::string target;
  unsigned lanes;

  std::string name() const { return target + "_" + std::to_string(lanes); }
  kdsl::Chip chip() const { return kdsl::Chip::find(target).value(); }
  bool isRDNA() const { return chip().generation >= 10; }

  /// Those that the build has compiled the kernels for.
  static std::vector<Gpu> all();
};

/// A kernel argument: an array, which is copied there and back, or a word.
struct Argument {
  template <typename T>
  Argument(std::vector<T> &array)
      : array(std::as_writable_bytes(std::span(array))) {}
  Argument(U64 word) : word(word) {}

  std::span<std::byte> array;
  U64 word = 0;
};

using Shape = std::array<uint32_t, 3>;

class Emulated : public testing::TestWithParam<Gpu> {
protected:
  /// What clang made of Inputs/`file`.hip.
  std::vector<std::byte> codeObject(const std::string &file) const;
  /// `kernel` is "File.name". Extents left out are 1.
  void run(const std::string &kernel, Shape grid, Shape block,
           const std::vector<Argument> &arguments, U32 dynamicLdsBytes = 0);
  /// Expects an error of `kind` whose message has `parts` in that order.
  static void expectError(kdsl::Error::Kind kind,
                          const std::vector<std::string> &parts,
                          const std::function<void()> &action);

  /// Random bits, with many values at the edges of T's range.
  template <typename T>
  std::vector<T> randomValues(size_t count) {
    std::vector<T> values(count);
    for (T &value : values) {
      U64 bits = std::is_integral_v<T> ? randomInteger(8 * sizeof(T))
                                       : randomFloat(8 * sizeof(T));
      std::memcpy(&value, &bits, sizeof(T));
    }
    return values;
  }

  const Gpu &gpu = GetParam();
  std::unique_ptr<kdsl::rt::Driver> device =
      kdsl::emu::openEmulator(gpu.target);
  std::mt19937_64 random;

private:
  U64 randomInteger(unsigned bits);
  U64 randomFloat(unsigned bits);
};

#define INSTANTIATE_ON_EVERY_GPU(Fixture)                                      \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::ValuesIn(Gpu::all()),           \
                           [](auto &info) { return info.param.name(); })

#endif // KDSL_TEST_EMULATOR_EMULATED_H
