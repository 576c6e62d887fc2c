// Runs the execution suite on one device. See docs/testing.md.

#include "Harness.h"

#include <iostream>

using namespace kdsl;

static constexpr int wrongUsage = 2, skipped = 77;

static std::optional<Device> chosenDevice;
static std::filesystem::path chosenRoot = KDSL_SOURCE_ROOT;

const Device &test::device() { return *chosenDevice; }
const std::filesystem::path &test::root() { return chosenRoot; }

int main(int argc, char **argv) {
  testing::InitGoogleTest(&argc, argv);
  std::string name = "auto";
  for (int i = 1; i < argc; i += 2) {
    std::string_view option = argv[i];
    if (i + 1 == argc ||
        (option != "--device" && option != "--root" && option != "--quick")) {
      std::cerr << "usage: " << argv[0]
                << " [--device DEV] [--root SOURCE_TREE] [--quick FILTER] "
                   "[--gtest_...]\n";
      return wrongUsage;
    }
    if (option == "--device")
      name = argv[i + 1];
    else if (option == "--root")
      chosenRoot = argv[i + 1];
    else if (!test::runsFullTests())
      GTEST_FLAG_SET(filter, argv[i + 1]);
  }

  try {
    chosenDevice = Device::open(name);
  } catch (const Error &error) {
    bool absent = error.kind() == Error::Kind::NoDevice;
    std::cerr << (absent ? "skipped for want of a device: " : "")
              << error.what() << '\n';
    return absent ? skipped : wrongUsage;
  }
  const DeviceInfo &info = chosenDevice->info();
  std::cout << "Testing " << info.id << ": " << info.name << " (" << info.target
            << ")\n";
  int status = RUN_ALL_TESTS();
  // A vendor's driver may be gone by the time static objects are destroyed.
  chosenDevice.reset();
  return status;
}
