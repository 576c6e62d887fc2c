// A kernel in OpenCL C on PoCL, with as many threads as kdsl has. It works in
// the CPU device's own arrays, whose addresses are the host's.

#include "Launch.h"
#include "Vendor.h"

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <bit>
#include <cstdlib>

using namespace kdsl;
using namespace kdsl::bench;

static void check(cl_int status) { checkStatus(status, "OpenCL"); }

/// The OpenCL function `name`, from a library that need not be installed.
#define CL(name) findFunction<decltype(name)>(#name)

template <typename Function>
static Function *findFunction(const char *name) {
  static const rt::SharedLibrary library(
      std::array{std::string("libOpenCL.so.1")});
  Function *function = nullptr;
  library.bind(function, name);
  return function;
}

/// Calls a function that makes an object, which `release` will dispose of.
template <typename Object>
static auto create(cl_int (*release)(Object *), auto make, auto... arguments) {
  cl_int status = CL_SUCCESS;
  Object *object = make(arguments..., &status);
  check(status);
  return std::shared_ptr<Object>(object, release);
}

static cl_device_id findPocl(unsigned threads) {
  // PoCL renamed the variable in version 4.
  for (const char *name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"})
    setenv(name, std::to_string(threads).c_str(), /*replace=*/true);
  std::array<cl_platform_id, 16> platforms = {};
  CL(clGetPlatformIDs)(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name = {};
    cl_device_id device = nullptr;
    if (platform &&
        !CL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, name.size(),
                               name.data(), nullptr) &&
        std::string_view(name.data()) == "Portable Computing Language" &&
        !CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr))
      return device;
  }
  throw Error(Error::Kind::NoDevice, "OpenCL has no PoCL platform");
}

namespace {

class OpenCL {
public:
  OpenCL(cl_device_id device, const Launch &launch, const std::string &source)
      : arrays(launch.arrays) {
    context = create(CL(clReleaseContext), CL(clCreateContext), nullptr, 1,
                     &device, nullptr, nullptr);
    queue = create(CL(clReleaseCommandQueue), CL(clCreateCommandQueue),
                   context.get(), device, 0);
    const char *text = source.c_str();
    auto program = create(CL(clReleaseProgram), CL(clCreateProgramWithSource),
                          context.get(), 1, &text, nullptr);
    check(CL(clBuildProgram)(program.get(), 1, &device, "", nullptr, nullptr));
    kernel = create(CL(clReleaseKernel), CL(clCreateKernel), program.get(),
                    launch.kernel.c_str());
    setArguments(launch);
    for (int d = 0; d < 3; ++d) {
      localSize[d] = launch.block.sizes[d];
      globalSize[d] = launch.block.sizes[d] * launch.grid.sizes[d];
    }
  }

  void operator()() const {
    check(CL(clEnqueueNDRangeKernel)(queue.get(), kernel.get(), 3, nullptr,
                                     globalSize, localSize, 0, nullptr,
                                     nullptr));
    check(CL(clFinish)(queue.get()));
  }

private:
  void setArguments(const Launch &launch) {
    cl_uint index = 0;
    auto append = [&]<typename T>(T value) {
      check(CL(clSetKernelArg)(kernel.get(), index++, sizeof(T), &value));
    };
    for (float scalar : launch.scalars)
      append(scalar);
    for (const AnyArray &array : arrays) {
      buffers.push_back(create(CL(clReleaseMemObject), CL(clCreateBuffer),
                               context.get(), CL_MEM_USE_HOST_PTR,
                               array.buffer().size(),
                               std::bit_cast<void *>(array.address())));
      append(uintptr_t(buffers.back().get()));
    }
    for (int64_t size : launch.sizes)
      append(narrow(size));
  }

  std::vector<AnyArray> arrays;
  std::shared_ptr<_cl_context> context;
  std::shared_ptr<_cl_command_queue> queue;
  std::shared_ptr<_cl_kernel> kernel;
  std::vector<std::shared_ptr<_cl_mem>> buffers;
  size_t globalSize[3], localSize[3];
};

} // namespace

Work bench::inOpenCL(const Launch &launch, const std::string &source) {
  static cl_device_id device =
      findPocl(launch.arrays.front().device().info().computeUnits);
  return OpenCL(device, launch, source);
}
