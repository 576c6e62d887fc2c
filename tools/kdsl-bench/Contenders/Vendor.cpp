// The libraries work on the default stream of the device's primary context, as
// kdsl does, and so share its arrays and events.

#include "Vendor.h"

#include <bit>
#include <climits>
#include <cstdlib>
#include <map>

using namespace kdsl;
using namespace kdsl::bench;

rt::SharedLibrary bench::openCudaLibrary(const std::string &name,
                                         int newestVersion) {
  const char *home = std::getenv("CUDA_HOME");
  std::string folder = std::string(home ? home : "/usr/local/cuda") + "/lib64/";
  std::vector<std::string> names;
  for (const std::string &prefix : {std::string(), folder})
    for (int version : {newestVersion, newestVersion - 1})
      names.push_back(prefix + "lib" + name + ".so." + std::to_string(version));
  return rt::SharedLibrary(names);
}

void bench::checkStatus(int status, const char *library) {
  if (status != 0)
    throw Error(Error::Kind::Device,
                library + (" gave error " + std::to_string(status)));
}

int bench::narrow(int64_t size) {
  if (size > INT_MAX)
    throw Error(Error::Kind::NoDevice, "it takes sizes below 2^31");
  return int(size);
}

namespace {

/// Calls the functions of a C library whose headers need not be installed. The
/// arguments must have the parameters' exact types, with addresses as integers.
struct Library {
  template <typename... Arguments>
  void operator()(const char *symbol, Arguments... arguments) const {
    int (*function)(Arguments...) = nullptr;
    file.bind(function, symbol);
    checkStatus(function(arguments...), symbol);
  }

  rt::SharedLibrary file;
};

} // namespace

static const Library &cudaDriver() {
  static const Library driver{
      rt::SharedLibrary(std::array{std::string("libcuda.so.1")})};
  return driver;
}

/// Makes `device` the one on which NVIDIA's libraries work for this thread.
static void makeCurrent(const Device &device) {
  const Library &driver = cudaDriver();
  const std::string &id = device.info().id;
  int handle = 0;
  void *context = nullptr;
  driver("cuDeviceGet", &handle, std::stoi(id.substr(id.find(':') + 1)));
  driver("cuDevicePrimaryCtxRetain", &context, handle);
  driver("cuCtxSetCurrent", context);
}

static Work launchOn(void *stream, const Launch &launch,
                     const std::string &source) {
  Device device = launch.arrays.front().device();
  makeCurrent(device);
  const Library &driver = cudaDriver();
  void *module = nullptr, *function = nullptr;
  driver("cuModuleLoadData", &module, compileCudaC(device, source).data());
  driver("cuModuleGetFunction", &function, module, launch.kernel.c_str());
  int (*launchKernel)(void *function, unsigned, unsigned, unsigned, unsigned,
                      unsigned, unsigned, unsigned sharedBytes, void *stream,
                      void **parameters, void **extra) = nullptr;
  driver.file.bind(launchKernel, "cuLaunchKernel");

  // The driver reads as many bytes of each value as its parameter has.
  auto values = std::make_shared<std::vector<uint64_t>>();
  for (float scalar : launch.scalars)
    values->push_back(std::bit_cast<uint32_t>(scalar));
  for (const AnyArray &array : launch.arrays)
    values->push_back(array.address());
  values->insert(values->end(), launch.sizes.begin(), launch.sizes.end());
  std::vector<void *> parameters;
  for (uint64_t &value : *values)
    parameters.push_back(&value);
  return [=, values = std::move(values)]() mutable {
    const auto &grid = launch.grid.sizes, &block = launch.block.sizes;
    checkStatus(launchKernel(function, grid[0], grid[1], grid[2], block[0],
                             block[1], block[2], 0, stream, parameters.data(),
                             nullptr),
                "cuLaunchKernel");
  };
}

Work bench::bareLaunch(const Launch &launch, const std::string &source) {
  return launchOn(nullptr, launch, source);
}

Work bench::bareGraph(const Launch &launch, const std::string &source,
                      int count) {
  Stream stream = launch.arrays.front().device().createStream();
  Work one = launchOn(nativeHandle(stream), launch, source);
  stream.device().wait();
  const Library &driver = cudaDriver();
  void *graph = nullptr, *executable = nullptr;
  driver("cuStreamBeginCapture_v2", nativeHandle(stream), 0);
  for (int i = 0; i < count; ++i)
    one();
  driver("cuStreamEndCapture", nativeHandle(stream), &graph);
  driver("cuGraphInstantiateWithFlags", &executable, graph, uint64_t(0));
  int (*launchGraph)(void *executable, void *stream) = nullptr;
  driver.file.bind(launchGraph, "cuGraphLaunch");
  return
      [=] { checkStatus(launchGraph(executable, nullptr), "cuGraphLaunch"); };
}

/// Calls a function of Cub.cu.
static Work cub(const char *symbol, const AnyArray &in, const AnyArray &out) {
  static const Library module{
      rt::SharedLibrary(std::array{std::string("$ORIGIN/kdsl-bench-cub.so")})};
  makeCurrent(in.device());
  auto call = [=, count = narrow(in.size())](DeviceAddress space,
                                             size_t bytes) {
    module(symbol, space, &bytes, in.address(), out.address(), count);
    return bytes;
  };
  Buffer space = in.device().allocate(call(0, 0));
  return [=] { call(space.address(), space.size()); };
}

Work bench::cubSum(const Array<float> &x, const Array<float> &total) {
  return cub("cubSum", x, total);
}

Work bench::cubScan(const Array<int32_t> &x, const Array<int32_t> &sums) {
  return cub("cubScan", x, sums);
}

Work bench::cubSort(const Array<uint32_t> &keys,
                    const Array<uint32_t> &sorted) {
  return cub("cubSort", keys, sorted);
}

namespace {

/// cuBLAS takes matrices in Fortran's order, so it sees ours transposed. Its
/// default math mode keeps float32 off the tensor cores.
struct Cublas {
  static const Cublas &on(const Device &device) {
    makeCurrent(device);
    static const Cublas instance;
    return instance;
  }

  Cublas() { library("cublasCreate_v2", &handle); }

  void operator()(const char *symbol, auto... arguments) const {
    library(symbol, handle, arguments...);
  }

  Library library{openCudaLibrary("cublas", 13)};
  void *handle = nullptr;
};

} // namespace

static constexpr int asIs = 0, transposed = 1;
static constexpr float one = 1, zero = 0;

Work bench::cublasTranspose(const Array<float> &x, const Array<float> &out) {
  int rows = narrow(x.shape()[0]), columns = narrow(x.shape()[1]);
  return [=, &cublas = Cublas::on(x.device())] {
    cublas("cublasSgeam", transposed, asIs, rows, columns, &one, x.address(),
           columns, &zero, out.address(), rows, out.address(), rows);
  };
}

Work bench::cublasMatmul(const Array<float> &a, const Array<float> &b,
                         const Array<float> &c) {
  int rows = narrow(a.shape()[0]), inner = narrow(a.shape()[1]),
      columns = narrow(b.shape()[1]);
  return [=, &cublas = Cublas::on(a.device())] {
    cublas("cublasSgemm_v2", asIs, asIs, columns, rows, inner, &one,
           b.address(), columns, a.address(), inner, &zero, c.address(),
           columns);
  };
}

/// Its `cudaDataType`.
static int cudaTypeOf(const AnyArray &array) {
  using enum ScalarKind;
  return std::map<ScalarKind, int>{{Float32, 0}, {Float64, 1}, {Float16, 2},
                                   {Int8, 3},    {Int32, 10},  {BFloat16, 14}}
      .at(array.element().scalar());
}

Work bench::cublasOnCores(const AnyArray &a, const AnyArray &b,
                          const AnyArray &c) {
  using enum ScalarKind;
  static constexpr double wideScales[] = {1, 0};
  static constexpr float scales[] = {1, 0};
  static constexpr int32_t integerScales[] = {1, 0};
  // The values of `cublasComputeType_t`.
  int compute = 68;
  const void *alpha = &scales[0], *beta = &scales[1];
  if (a.element() == Float64)
    std::tie(compute, alpha, beta) = std::tuple(70, wideScales, wideScales + 1);
  else if (a.element() == Int8)
    std::tie(compute, alpha, beta) =
        std::tuple(72, integerScales, integerScales + 1);
  else if (a.element() == Float32)
    compute = 77;

  auto describe = [](const AnyArray &x) {
    bool isTransposed = x.strides()[2] != 1;
    return std::tuple(isTransposed ? transposed : asIs, cudaTypeOf(x),
                      narrow(x.strides()[isTransposed ? 2 : 1]),
                      x.shape()[1] * x.shape()[2]);
  };
  int batches = narrow(c.shape()[0]), rows = narrow(c.shape()[1]),
      columns = narrow(c.shape()[2]), inner = narrow(a.shape()[2]);
  return [=, ofA = describe(a), ofB = describe(b), ofC = describe(c),
          &cublas = Cublas::on(a.device())] {
    constexpr int anyAlgorithm = -1;
    auto [opA, typeA, pitchA, strideA] = ofA;
    auto [opB, typeB, pitchB, strideB] = ofB;
    auto [opC, typeC, pitchC, strideC] = ofC;
    if (batches == 1)
      return cublas("cublasGemmEx", opB, opA, columns, rows, inner, alpha,
                    b.address(), typeB, pitchB, a.address(), typeA, pitchA,
                    beta, c.address(), typeC, pitchC, compute, anyAlgorithm);
    cublas("cublasGemmStridedBatchedEx", opB, opA, columns, rows, inner, alpha,
           b.address(), typeB, pitchB, strideB, a.address(), typeA, pitchA,
           strideA, beta, c.address(), typeC, pitchC, strideC, batches, compute,
           anyAlgorithm);
  };
}

Work bench::cublasGemv(const Array<float> &a, const Array<float> &x,
                       const Array<float> &y) {
  int rows = narrow(a.shape()[0]), columns = narrow(a.shape()[1]);
  return [=, &cublas = Cublas::on(a.device())] {
    cublas("cublasSgemv_v2", transposed, columns, rows, &one, a.address(),
           columns, x.address(), 1, &zero, y.address(), 1);
  };
}

Work bench::cufftRows(const AnyArray &x, const AnyArray &out) {
  constexpr int complexToComplex = 0x29, forward = -1;
  makeCurrent(x.device());
  static const Library cufft{openCudaLibrary("cufft", 12)};
  int handle = 0;
  cufft("cufftPlan1d", &handle, narrow(x.shape()[1]), complexToComplex,
        narrow(x.shape()[0]));
  int (*destroy)(int) = nullptr;
  cufft.file.bind(destroy, "cufftDestroy");
  std::shared_ptr<void> owner(nullptr, [=](void *) { destroy(handle); });
  return [=, owner = std::move(owner)] {
    cufft("cufftExecC2C", handle, x.address(), out.address(), forward);
  };
}
