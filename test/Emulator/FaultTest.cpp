#include "Emulated.h"

using kdsl::Error;

namespace {

class Faults : public Emulated {
protected:
  void expectFault(const std::string &kernel,
                   const std::vector<Argument> &arguments,
                   const std::vector<std::string> &parts) {
    expectError(Error::Kind::Device, parts,
                [&] { run("Faults." + kernel, {2}, {5}, arguments); });
  }

  std::vector<U32> words = std::vector<U32>(10);
};

} // namespace

INSTANTIATE_ON_EVERY_GPU(Faults);

TEST_P(Faults, StrayGlobalAddress) {
  expectFault("store", {words, 2},
              {"kernel 'store' faulted: stray access of 4 bytes",
               "offset 40 in an allocation of 40 bytes", "at 0x",
               "global_store", "item (3, 0, 0) of group (1, 0, 0)"});
  expectFault("store", {words, U64(-1)}, {"offset -4 in an allocation"});
  expectFault("store", {U64(0), U64(0)}, {"at 0x0, outside every allocation"});
  expectFault("scalar_load", {words, words, 10}, {"offset 40 in", "s_load"});
  expectFault("atomic", {words, 2},
              {"not aligned to 4 bytes", "global_atomic"});
}

TEST_P(Faults, ReleasedMemory) {
  U64 address = device->allocate(40);
  device->release(address);
  device->allocate(40);
  expectFault("store", {address, U64(0)}, {"outside every allocation"});
}

TEST_P(Faults, StrayLdsAndScratchAddresses) {
  expectFault("read_lds", {words, 16}, {"offset 64 in 64 bytes of LDS", "ds_"});
  expectFault("read_scratch", {words, 300}, {"bytes of scratch", "_load_"});
}

TEST_P(Faults, UnwrittenMemoryIsPoison) {
  for (std::string kernel : {"Faults.read_lds", "Faults.read_scratch"}) {
    words[0] = 0;
    run(kernel, {1}, {1}, {words, 3});
    EXPECT_TRUE(std::isnan(std::bit_cast<F32>(words[0]))) << kernel;
  }
}

TEST_P(Faults, Deadlock) {
  expectFault("wait_for_group", {words, 2}, {"deadlock", "group (0, 0, 0)"});
  // Eight groups run at once.
  expectError(Error::Kind::Device, {"deadlock", "yet to start"},
              [&] { run("Faults.wait_for_group", {9}, {100}, {words, 8}); });
  run("Faults.wait_for_group", {9}, {100}, {words, 7});
  EXPECT_EQ(words[0], 1u);
  if (gpu.chip().generation >= 12)
    expectFault("unsignalled", {}, {"has not signalled", "s_barrier_wait"});
}

TEST_P(Faults, InstructionsBeyondTheModel) {
  expectFault("trap", {}, {"trapped", "s_trap"});
  expectFault("unknown", {}, {"does not know", "v_cubeid_f32 v0, v0, v0, v0"});
  expectFault("modifier", {}, {"modifier 'mul:2'", "v_add_f32"});
  expectFault("garbage", {}, {"0xffffffff is no instruction"});
  expectFault("undeclared_register", {}, {"does not allocate v200"});
  expectFault("rounding", {}, {"only rounds to nearest"});
  expectFault("jump", {64}, {"has left the code"});
}

TEST_P(Faults, LaunchesThatDoNotFit) {
  expectError(Error::Kind::Launch, {"takes 16 bytes of arguments, not 8"},
              [&] { run("Faults.store", {1}, {1}, {words}); });
  expectError(Error::Kind::Launch, {"65 items in a group", "limit of 64"},
              [&] { run("Faults.three_instructions", {1}, {65}, {}); });
}

TEST_P(Faults, CodeObjectsThatDoNotFit) {
  std::vector<std::byte> image = codeObject("Faults");
  expectError(Error::Kind::Device, {"has no kernel 'absent'"},
              [&] { device->load(image, "absent"); });
  auto other = kdsl::emu::openEmulator(gpu.isRDNA() ? "gfx942" : "gfx1100");
  expectError(Error::Kind::Device, {"not compiled for " + other->info().target},
              [&] { other->load(image, "store"); });
  for (size_t size = 0; size < image.size(); size += 499)
    expectError(Error::Kind::Device, {"cannot load the code object"},
                [&] { device->load(std::span(image).first(size), "store"); });
}

TEST_P(Faults, DamagedCodeObjectsLoadOrAreRefused) {
  std::vector<std::byte> image = codeObject("Rare");
  unsigned refused = 0;
  // The headers, the metadata and the symbols come first.
  for (std::byte &byte : std::span(image).first(1500)) {
    std::byte original = std::exchange(byte, std::byte(random()));
    try {
      device->load(image, "rare");
    } catch (const Error &) {
      ++refused;
    }
    byte = original;
  }
  EXPECT_GT(refused, 100u);
}

TEST_P(Faults, HostTransfersAreChecked) {
  U64 address = device->allocate(39);
  expectError(Error::Kind::Argument, {"40 bytes", "allocation of 39 bytes"},
              [&] { device->write(address, words.data(), 40, nullptr); });
  expectError(Error::Kind::OutOfMemory, {"cannot allocate"},
              [&] { device->allocate(device->info().memoryBytes); });
}

TEST_P(Faults, InstructionsAreCountedPerWave) {
  run("Faults.three_instructions", {7}, {64}, {});
  EXPECT_EQ(kdsl::emu::instructionsExecuted(*device), 3 * 7 * 64 / gpu.lanes);
}

TEST(Emulator, NamesTheTargetsThatItHas) {
  for (std::string_view target : kdsl::emu::emulatedTargets)
    EXPECT_EQ(kdsl::emu::openEmulator(target)->info().target, target);
  EXPECT_THROW(kdsl::emu::openEmulator("sm_90"), Error);
}
