// A HIP program that runs a kdsl kernel on its own memory and stream.
//
//   hipcc -std=c++20 hip.cpp -I PREFIX/include -L PREFIX/lib -lkdsl
//   ./a.out ../saxpy.kdsl

#include <kdsl/kdsl.h>

#include <cstdio>
#include <hip/hip_runtime_api.h>
#include <numeric>

static void check(hipError_t result) {
  if (result != hipSuccess)
    throw std::runtime_error(hipGetErrorName(result));
}

int main(int argc, char **argv) try {
  if (argc != 2)
    throw std::runtime_error("give the path of saxpy.kdsl");
  constexpr int groups = 16, items = 256, count = groups * items;
  constexpr size_t bytes = count * sizeof(float);
  float *x, *y;
  hipStream_t stream;
  check(hipInit(0));
  check(hipMalloc(&x, bytes));
  check(hipMalloc(&y, bytes));
  check(hipStreamCreateWithFlags(&stream, hipStreamDefault));

  kdsl::Device device = kdsl::Device::open("hip:0");
  kdsl::Kernel saxpy = kdsl::Module::fromFile(argv[1]).kernel("saxpy");

  std::vector<float> numbers(count), ones(count, 1), result(count);
  std::iota(numbers.begin(), numbers.end(), 0.0f);
  check(hipMemcpyHtoDAsync(x, numbers.data(), bytes, stream));
  check(hipMemcpyHtoDAsync(y, ones.data(), bytes, stream));
  saxpy[{groups, items, kdsl::wrapStream(device, stream)}](
      2.0f, kdsl::wrapArray(device, x, count),
      kdsl::wrapArray(device, y, count));
  check(hipMemcpyDtoHAsync(result.data(), y, bytes, stream));
  check(hipStreamSynchronize(stream));
  check(hipStreamDestroy(stream));
  check(hipFree(x));
  check(hipFree(y));

  for (int i = 0; i < count; ++i)
    if (result[i] != 2 * numbers[i] + 1)
      throw std::runtime_error("wrong at " + std::to_string(i));
  std::printf("right on %s\n", device.info().name.c_str());
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
