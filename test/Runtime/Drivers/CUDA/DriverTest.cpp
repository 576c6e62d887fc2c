// The CUDA back end's handling of devices and contexts, against the stand-in.

#include "StandIn.h"

#include "Runtime/Support.h"
#include "Tuner/ScratchTuningFile.h"

using namespace kdsl;

TEST(Cuda, PassesOverAGpuThatWeCannotCompileFor) {
  DeviceInfo info = Device::open("cuda").info();
  EXPECT_EQ(info.id, "cuda:1");
  EXPECT_EQ(info.target, "sm_90a");
  EXPECT_TRUE(info.driver.starts_with("CUDA 12.4 (/")) << info.driver;
  EXPECT_ERROR(NoDevice, "cannot compile for sm_61", Device::open("cuda:0"));
}

TEST(Cuda, RetainsTheContextAgainAfterAFailure) {
  {
    Device device = Device::open("cuda:1");
    standInRetainsToFail = 2; // The pool empties itself and tries once more.
    EXPECT_ERROR(OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY", device.allocate(8));
    EXPECT_EQ(standInRetained, 0);
    EXPECT_NO_THROW(device.allocate(8));
    EXPECT_NO_THROW(device.wait());
    EXPECT_EQ(standInRetained, 1);
  }
  EXPECT_EQ(standInRetained, 0);
}

static Kernel product() {
  return Module::fromString(R"(
import kdsl
from kdsl import float16, float32

@kdsl.kernel(group_size=128)
def product(a: float16[:, ::1], b: float16[:, ::1], c: float32[:, ::1]):
    total = kdsl.matrix((64, 16), float32)
    a_tiles = kdsl.tiles(a, (64, 128), lambda k: (0, 128 * k))
    b_tiles = kdsl.tiles(b, (128, 16), lambda k: (128 * k, 0))
    for x, y in kdsl.pipeline(3, a_tiles, b_tiles):
        total = kdsl.mma(x, y, total)
    total.store(c)
)")
      .kernel();
}

TEST(Cuda, DescribesAlignedArraysToTma) {
  Device device = Device::open("cuda");
  AnyArray a = device.empty(ScalarKind::Float16, {50, 264});
  // The rows of the second are 24 bytes apart.
  product()[{1, 128}](a, device.empty(ScalarKind::Float16, {264, 12}),
                      device.empty<float>({50, 12}));
  EXPECT_EQ(standInLaunch.threads, 128U + 32);
  EXPECT_EQ(standInLaunch.validMaps, 1U);
  const StandInTensorMap &map = standInLaunch.maps[0];
  EXPECT_EQ(map.base, a.address());
  EXPECT_EQ(map.extents, (std::array<uint64_t, 4>{264, 50, 1U << 31, 64}));
  EXPECT_EQ(map.strides, (std::array<uint64_t, 3>{528, 16, 1ULL << 35}));
  EXPECT_EQ(map.box, (std::array<uint32_t, 4>{64, 64, 1, 1}));
  // CU_TENSOR_MAP_SWIZZLE_128B, and then _32B.
  EXPECT_EQ(map.swizzle, 3);

  product()[{1, 128}](a, device.empty(ScalarKind::Float16, {264, 16}),
                      device.empty<float>({50, 16}));
  EXPECT_EQ(standInLaunch.validMaps, 3U);
  EXPECT_EQ(standInLaunch.maps[1].swizzle, 1);
}

TEST(Cuda, OnlyAnSm90aRunsItsCode) {
  auto runs = [](const char *target) {
    return PrecompiledKernel({"product", {product().compile(target)}})
        .supports(Device::open("cuda"));
  };
  EXPECT_TRUE(runs("sm_90a"));
  EXPECT_TRUE(runs("sm_90"));
  setenv("KDSL_PORTABLE_PTX", "1", 1);
  EXPECT_EQ(Device::open("cuda").info().target, "sm_90");
  EXPECT_FALSE(runs("sm_90a"));
  unsetenv("KDSL_PORTABLE_PTX");
}

using CudaTuning = test::ScratchTuningFile;

TEST_F(CudaTuning, ForSm90StillServes) {
  write(
      R"({"format": "kdsl-tuning", "version": 1,
     "entries": [{"device": "Stand-in 1", "target": "sm_90",
    "computeUnits": 1024, "name": "sample", "types": "float32",
    "sizeClass": 1048576, "values": {"items": 16}}]})");
  EXPECT_EQ(storedTuning(Device::open("cuda"), {"sample", "float32", 1 << 20}),
            (Choices{{"items", 16}}));
}
