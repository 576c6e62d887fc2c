#include "Emulated.h"

namespace {

class Lanes : public Emulated {
protected:
  /// Runs Lanes.`kernel` with all lanes active, and unless `whole` with some.
  void expect(const std::string &kernel,
              const std::function<U32(int lane)> &reference,
              bool whole = false) {
    for (U64 mask : {~U64(0), whole ? ~U64(0) : U64(random())}) {
      active = mask;
      std::ranges::generate(x, std::ref(random));
      std::vector<U32> out(gpu.lanes), expected(gpu.lanes);
      run("Lanes." + kernel, {1}, {gpu.lanes}, {x, out, active});
      for (unsigned lane = 0; lane < gpu.lanes; ++lane)
        expected[lane] = isActive(lane) ? reference(lane) : 0;
      EXPECT_EQ(out, expected) << kernel << " with lanes " << std::hex << mask;
    }
  }

  bool isActive(int lane) const { return lane >= 0 && active >> lane & 1; }
  /// What `lane` gets from `source`, without and with bound control.
  U32 orOld(int lane, int source) const {
    return isActive(source) ? x[source] : ~x[lane];
  }
  U32 orZero(int source) const { return isActive(source) ? x[source] : 0; }

  std::vector<U32> x = std::vector<U32>(64);
  U64 active = 0;
};

/// The lane at `position` of the run of `length` lanes that `lane` is in, or
/// -1.
int within(int length, int lane, int position) {
  return position >= 0 && position < length ? lane / length * length + position
                                            : -1;
}
int mirrored(int length, int lane) {
  return within(length, lane, length - 1 - lane % length);
}

} // namespace

INSTANTIATE_ON_EVERY_GPU(Lanes);

TEST_P(Lanes, MoveWithinRows) {
  expect("quad_perm", [&](int i) { return orOld(i, mirrored(4, i)); });
  expect("row_half_mirror", [&](int i) { return orOld(i, mirrored(8, i)); });
  if (gpu.chip().has(kdsl::Chip::RowShare))
    expect("row_share_3", [&](int i) { return orOld(i, within(16, i, 3)); });
  expect("row_shl_3",
         [&](int i) { return orOld(i, within(16, i, i % 16 + 3)); });
  expect("row_shr_2_bound",
         [&](int i) { return orZero(within(16, i, i % 16 - 2)); });
  expect("row_ror_5",
         [&](int i) { return orOld(i, within(16, i, (i + 11) % 16)); });
  expect("add_row_shr_1",
         [&](int i) { return ~x[i] + orZero(within(16, i, i % 16 - 1)); });
  expect("row_mirror_masked", [&](int i) {
    return orOld(i, i % 32 >= 4 && i % 32 < 12 ? mirrored(16, i) : -1);
  });
}

TEST_P(Lanes, MoveAsOnlyTheirFamilyCan) {
  if (gpu.isRDNA()) {
    expect("row_xmask_5", [&](int i) { return orOld(i, i ^ 5); });
    expect("dpp8", [&](int i) { return orZero(mirrored(8, i)); });
    expect("permlane16", [&](int i) { return orOld(i, mirrored(16, i)); });
    expect("permlanex16", [&](int i) { return orZero(i ^ 16); });
    if (gpu.chip().generation >= 12)
      expect("permlanex16_var",
             [&](int i) { return orZero(within(16, i ^ 16, ~x[i] % 16)); });
    if (gpu.lanes == 64 && gpu.chip().has(kdsl::Chip::Permlane64))
      expect("permlane64", [&](int i) { return x[i ^ 32]; }, /*whole=*/true);
    return;
  }
  expect("row_bcast_15", [&](int i) {
    return orOld(i, i % 32 >= 16 ? within(32, i, 15) : -1);
  });
  expect("row_bcast_31", [&](int i) { return orOld(i, i >= 32 ? 31 : -1); });
  expect("wave_shl", [&](int i) { return orOld(i, within(64, i, i + 1)); });
  expect("wave_shr", [&](int i) { return orOld(i, i - 1); });
  expect("wave_rol", [&](int i) { return orOld(i, (i + 1) % 64); });
  expect("wave_ror", [&](int i) { return orOld(i, (i + 63) % 64); });
  if (gpu.target == "gfx950") {
    expect(
        "swap16", [&](int i) { return i % 32 >= 16 ? x[i - 16] : ~x[i]; },
        /*whole=*/true);
    expect(
        "swap32", [&](int i) { return i < 32 ? ~x[i + 32] : x[i]; },
        /*whole=*/true);
  }
}

TEST_P(Lanes, PermuteThroughLds) {
  int reach = gpu.isRDNA() && gpu.chip().generation < 12 ? 32 : gpu.lanes;
  expect("bpermute",
         [&](int i) { return orZero(within(reach, i, (7 * i + 3) % reach)); });
  expect("permute", [&](int i) {
    return orZero(within(reach, i, (i + reach - 5) % reach));
  });
  expect("swizzle_bits", [&](int i) { return orZero(((i & ~1) | 8) ^ 17); });
  expect("swizzle_quad", [&](int i) { return orZero(mirrored(4, i)); });
  expect("swizzle_rotate",
         [&](int i) { return orZero(within(32, i, (i + 3) % 32)); });
}

TEST_P(Lanes, ReadAndWriteOneLane) {
  expect("readlane", [&](int) { return x[21]; }, /*whole=*/true);
  expect("readfirstlane", [&](int) { return x[std::countr_zero(active)]; });
  expect("writelane", [&](int i) { return i == 9 ? 42 : x[i]; });
}

TEST_P(Lanes, CountABallot) {
  expect("rank", [&](int i) {
    U32 oddBelow = 0;
    while (i--)
      oddBelow += orZero(i) % 2;
    return oddBelow;
  });
}

TEST_P(Lanes, LeaveALoopOneByOne) {
  expect("collatz", [&](int i) {
    U32 steps = 0;
    for (U32 n = x[i] % 1000 + 1; n != 1; ++steps)
      n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
  });
}
