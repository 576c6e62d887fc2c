// The CUDA back end's handling of devices and contexts, against the stand-in.

#include "StandIn.h"

#include "Runtime/Support.h"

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
    standInRetainsToFail = 1;
    EXPECT_ERROR(OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY", device.allocate(8));
    EXPECT_EQ(standInRetained, 0);
    EXPECT_NO_THROW(device.allocate(8));
    EXPECT_NO_THROW(device.wait());
    EXPECT_EQ(standInRetained, 1);
  }
  EXPECT_EQ(standInRetained, 0);
}
