#ifndef KDSL_TEST_RUNTIME_DRIVERS_HIP_FIXTURE_H
#define KDSL_TEST_RUNTIME_DRIVERS_HIP_FIXTURE_H

#include "StandIn.h"

#include "Runtime/Support.h"

#include <hip/hip_runtime_api.h>

/// Every test must give back all that it took, and leave no error behind.
class Hip : public testing::Test {
  void TearDown() override {
    EXPECT_EQ(standInCountObjects(), 0);
    EXPECT_EQ(hipGetLastError(), hipSuccess);
  }
};

#endif // KDSL_TEST_RUNTIME_DRIVERS_HIP_FIXTURE_H
