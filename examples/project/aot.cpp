// usage: saxpy-aot [DEVICE]

#include "saxpy.kdsl.h"

#include <iostream>

int main(int argc, char **argv) try {
  auto device = kdsl::Device::open(argc > 1 ? argv[1] : "auto");
  // Optional: a device without code is refused here, not at the first launch.
  kernels::saxpy.load(device);

  auto x = device.upload({1.0F, 2.0F, 3.0F});
  auto y = device.upload({10.0F, 20.0F, 30.0F});
  kernels::saxpy[{1, 64}](2.0F, x, y);
  for (float value : y.download())
    std::cout << value << '\n';
} catch (const kdsl::Error &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
