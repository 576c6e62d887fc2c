// A CUDA program that puts a kdsl kernel between two kernels of its own, on its
// own memory and stream.
//
//   nvcc -std=c++20 cuda.cu -I PREFIX/include -L PREFIX/lib -lkdsl
//   ./a.out ../saxpy.kdsl

#include <kdsl/kdsl.h>

#include <cstdio>
#include <cuda_runtime.h>

static void check(cudaError_t result) {
  if (result != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(result));
}

__global__ void fill(float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = i;
  y[i] = 1;
}

__global__ void negate(float *y) {
  y[blockIdx.x * blockDim.x + threadIdx.x] *= -1;
}

int main(int argc, char **argv) try {
  if (argc != 2)
    throw std::runtime_error("give the path of saxpy.kdsl");
  constexpr int groups = 4096, items = 256, count = groups * items;
  float *x, *y;
  cudaStream_t stream;
  check(cudaMalloc(&x, count * sizeof(float)));
  check(cudaMalloc(&y, count * sizeof(float)));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  kdsl::Device device = kdsl::Device::open("cuda:0");
  kdsl::Kernel saxpy = kdsl::Module::fromFile(argv[1]).kernel("saxpy");

  fill<<<groups, items, 0, stream>>>(x, y);
  saxpy[{groups, items, kdsl::wrapStream(device, stream)}](
      2.0f, kdsl::wrapArray(device, x, count),
      kdsl::wrapArray(device, y, count));
  negate<<<groups, items, 0, stream>>>(y);
  check(cudaGetLastError());

  std::vector<float> result(count);
  check(cudaMemcpyAsync(result.data(), y, count * sizeof(float),
                        cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaStreamDestroy(stream));
  check(cudaFree(x));
  check(cudaFree(y));

  for (int i = 0; i < count; ++i)
    if (result[i] != -(2.0f * i + 1))
      throw std::runtime_error("wrong at " + std::to_string(i));
  std::printf("right on %s\n", device.info().name.c_str());
  return 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
