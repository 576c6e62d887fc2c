#include "Emulated.h"

namespace {

class Waits : public Emulated {
protected:
  /// The kernel must pass with its wait, and be reported with less.
  void expectNeeded(const std::string &kernel,
                    const std::vector<std::string> &parts, U32 items = 32) {
    SCOPED_TRACE(kernel);
    std::vector<U32> data(128);
    EXPECT_NO_THROW(run("Waits." + kernel, {1}, {items}, {data, 1}));
    data[0] = 0;
    expectError(kdsl::Error::Kind::Device, parts,
                [&] { run("Waits." + kernel, {1}, {items}, {data, U64(0)}); });
  }

  unsigned generation = gpu.chip().generation;
  std::string loads = generation < 12 ? "vmcnt" : "s_wait_loadcnt";
  std::string lds = generation < 12 ? "lgkmcnt" : "s_wait_dscnt";
};

} // namespace

INSTANTIATE_ON_EVERY_GPU(Waits);

TEST_P(Waits, RegistersOfVectorLoads) {
  expectNeeded("load", {"missing wait: v10 is read", loads, "at 0x", "v_mov",
                        "after 0x", "global_load"});
  expectNeeded("overwrite", {"v10 is overwritten", loads});
  expectNeeded("tied", {"v10 is read", loads, "v_writelane"});
  expectNeeded("in_order", {"v10 is read", loads});
  expectNeeded("second_word", {"v11 is read", loads, "global_store"});
  expectNeeded("store_counts", {"v10 is read", loads});
}

TEST_P(Waits, RegistersOfLdsAndScalarLoads) {
  expectNeeded("lds", {"v10 is read", lds});
  expectNeeded("permute", {"v10 is read", lds, "ds_bpermute"});
  expectNeeded("flat", {"v10 is read", lds, "flat_load"});
  expectNeeded("any_order",
               {"s20 is read", generation < 12 ? "lgkmcnt(0)" : "kmcnt"});
}

TEST_P(Waits, WordsOfLds) {
  expectNeeded("lds_then_barrier",
               {"LDS at offset 0 is read while wave 0 may still be writing",
                lds, "before the barrier"},
               128);
  expectNeeded("lds_then_flag", {"LDS at offset 0", lds, "sets the flag"}, 128);
}

TEST_P(Waits, WaitStatesAndAluWaits) {
  if (generation == 9) {
    expectNeeded("dpp", {"missing wait state", "v10", "DPP", "1 of the 2"});
    expectNeeded("dpp_after_jump", {"DPP", "1 of the 2"});
    expectNeeded("dpp_exec", {"exec", "DPP", "4 of the 5"});
    expectNeeded("lane_select", {"s20", "selects a lane", "3 of the 4"});
    expectNeeded("division", {"vcc", "v_div_fmas", "3 of the 4"});
    expectNeeded("address", {"s20", "memory instruction", "4 of the 5"});
    expectNeeded("mode", {"s_setreg", "1 of the 2"});
    expectNeeded("wide_store", {"more than 8 bytes", "v12"});
  }
  if (gpu.target == "gfx942" || gpu.target == "gfx950") {
    expectNeeded("transcendental", {"transcendental", "v10", "0 of the 1"});
    expectNeeded("mask", {"vcc", "1 of the 2"});
    expectNeeded("part", {"SDWA", "v10", "0 of the 1"});
    expectNeeded("read_lane", {"v10", "one lane", "0 of the 1"});
    expectNeeded("dot", {"dot product", "v10", "2 of the 3"});
  } else if (gpu.target == "gfx1100") {
    expectNeeded("transcendental", {"v10 is read", "va_vdst(0)", "v_rcp"});
    expectNeeded("permlane", {"v_cmpx", "permlane"});
  } else if (generation == 12) {
    expectNeeded("from_scalar", {"s20 is read", "s_wait_alu sa_sdst(0)"});
    expectNeeded("scalar_read_waits", {"s20 is read", "va_sdst(0)"});
    expectNeeded("from_vector", {"s20 is read", "s_wait_alu va_sdst(0)"});
  } else if (generation != 9) {
    GTEST_SKIP() << "none are modelled for this chip";
  }
}
