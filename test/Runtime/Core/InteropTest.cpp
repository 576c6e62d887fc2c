// Other code's memory. On the CPU, that is any of the host's.

#include "Runtime/Support.h"
#include "kdsl/DLPack.h"

#include <thread>

using namespace kdsl;
using namespace kdsl::test;

static Kernel twice() {
  return Module::fromString(R"(
import kdsl

@kdsl.kernel
def twice(x):
    x[kdsl.global_id(0)] *= 2
)")
      .kernel();
}

TEST(Interop, KernelsAndPlansWorkOnTheCallersMemory) {
  for (const char *name : {"cpu", "cpu:check"}) {
    Device device = Device::open(name);
    Ints values = {6, 5, 4, 3, 2, 1};
    auto backwards = wrapArray(device, &values[5], 3, -2);
    EXPECT_EQ(nativePointer(backwards), &values[5]);
    twice()[{1, 3, wrapStream(device, nullptr)}](backwards);
    EXPECT_EQ(values, (Ints{6, 10, 4, 6, 2, 2}));
    sort(wrapArray(device, values.data(), {2, 3}));
    EXPECT_EQ(values, (Ints{4, 6, 10, 2, 2, 6}));
    wrapBuffer(device, &values[1], 8).fill(0);
    EXPECT_EQ(values, (Ints{4, 0, 0, 2, 2, 6}));
  }
}

TEST(Interop, TheOwnerLivesAsLongAsAnyView) {
  auto values = std::make_shared<Ints>(Ints{1, 2, 3});
  std::weak_ptr<Ints> watch = values;
  std::optional view =
      wrapArray(Device::open("cpu"), values->data(), 3, {}, values)
          .slice(0, {1});
  values.reset();
  EXPECT_EQ(view->download(), (Ints{2, 3}));
  view.reset();
  EXPECT_TRUE(watch.expired());
}

TEST(Interop, RefusesWhatCannotBeAnArray) {
  Device device = Device::open("cpu");
  float values[4], *none = nullptr;
  EXPECT_EQ(wrapArray(device, none, {0, 5}).size(), 0);
  EXPECT_ERROR(Argument, "null", wrapArray(device, none, 1));
  EXPECT_ERROR(Argument, "do not fit", wrapArray(device, values, {2, 2}, 1));
  EXPECT_ERROR(Argument, "do not fit", wrapArray(device, values, 3, INT64_MIN));
  EXPECT_ERROR(Argument, "address space",
               wrapArray(device, values, 2, -(1LL << 60)));
  EXPECT_ERROR(Argument, "not aligned",
               wrapArray(device, (char *)values + 1, typeOf<float>(), 1));
  EXPECT_ERROR(Argument, "cpu cannot use a HIP or CUDA stream",
               wrapStream(device, values));
  EXPECT_ERROR(Argument, "placeholder",
               nativePointer({device.placeholder(4), typeOf<float>(), 1}));
}

namespace {
/// As DLPack 1.0 declares it, which is later than Debian's.
struct Versioned {
  struct {
    uint32_t major, minor;
  } version;
  void *manager_ctx; // NOLINT(readability-identifier-naming)
  void (*deleter)(Versioned *);
  uint64_t flags;
  DLTensor dl_tensor; // NOLINT(readability-identifier-naming)
};
} // namespace

TEST(DLPack, ImportsAViewAndDeletesItOnce) {
  Ints values = {0, 1, 2, 3, 4, 5, 6};
  int64_t shape[] = {3, 2}, strides[] = {1, 3};
  int deleted = 0;
  const DLTensor good = {values.data(), {kDLCPU, 0}, 2, {kDLInt, 32, 1},
                         shape,         strides,     4};
  DLManagedTensor managed = {good, &deleted, [](DLManagedTensor *self) {
                               ++*static_cast<int *>(self->manager_ctx);
                             }};
  {
    AnyArray array = fromDLPack(&managed);
    EXPECT_EQ(array.as<int32_t>().download(), (Ints{1, 4, 2, 5, 3, 6}));
    twice()[{1, 2}](array.select(0, 1));
    EXPECT_EQ(values, (Ints{0, 1, 4, 3, 4, 10, 6}));
    EXPECT_EQ(deleted, 0);
  }
  EXPECT_EQ(deleted, 1);
  DLTensor &tensor = managed.dl_tensor;
  tensor.strides = nullptr;
  EXPECT_EQ(fromDLPack(tensor).strides(), Shape(2, 1));

  tensor.dtype.lanes = 4;
  EXPECT_ERROR(Argument, "code 0, bits 32, lanes 4", fromDLPack(&managed));
  (tensor = good).device.device_type = kDLMetal;
  EXPECT_ERROR(Argument, "device type 8", fromDLPack(&managed));
  (tensor = good).ndim = 9;
  EXPECT_ERROR(Argument, "9 axes; the limit is 8", fromDLPack(&managed));
  (tensor = good).data = nullptr;
  EXPECT_ERROR(Argument, "null", fromDLPack(&managed));
  EXPECT_EQ(deleted, 5);
}

TEST(DLPack, ExportsAViewThatOutlivesItsArray) {
  Device device = Device::open("cpu");
  DLManagedTensor *managed = toDLPack(
      device.upload(Ints{0, 1, 2, 3, 4, 5}).reshape({2, 3}).select(1, 2));
  const DLTensor &tensor = managed->dl_tensor;
  EXPECT_EQ(tensor.device.device_type, kDLCPU);
  EXPECT_EQ(std::tuple(tensor.ndim, tensor.shape[0], tensor.strides[0]),
            std::tuple(1, 2, 3));
  EXPECT_EQ(static_cast<int32_t *>(tensor.data)[3], 5);
  managed->deleter(managed);
  EXPECT_ERROR(Argument, "no name for the device emu:gfx942",
               toDLPack(Device::open("emu:gfx942").zeros<float>(1)));
}

TEST(DLPack, KeepsAnArrayReadOnly) {
  Array<int32_t> values = Device::open("cpu").upload(Ints{1, 2});
  EXPECT_ERROR(Argument, "cannot say", toDLPack(values.readOnly()));
  AnyArray back = fromDLPack(toDLPack<Versioned>(values.readOnly()));
  EXPECT_ERROR(Argument, "is read-only, but the kernel writes",
               twice()[{1, 1}](back.slice(0, {1})));
  EXPECT_ERROR(Argument, "read-only", back.buffer().fill(0));
  EXPECT_ERROR(Argument, "read-only", back.copyFrom(values.copy()));
  twice()[{1, 2}](values);
  EXPECT_EQ(back.copy().as<int32_t>().download(), (Ints{2, 4}));
}

TEST(DLPack, NamesEachScalarTypeAsTheStandardDoes) {
  using enum ScalarKind;
  for (auto [kind, code, bits] : {std::tuple(Bool, 6, 8),
                                  {Int8, 0, 8},
                                  {UInt64, 1, 64},
                                  {Float16, 2, 16},
                                  {BFloat16, 4, 16},
                                  {Float64, 2, 64},
                                  {Complex128, 5, 128}}) {
    auto *managed = toDLPack<Versioned>(Device::open("cpu").zeros(kind, {}));
    EXPECT_EQ(managed->dl_tensor.dtype.code, code);
    EXPECT_EQ(managed->dl_tensor.dtype.bits, bits);
    EXPECT_EQ(fromDLPack(managed).element(), kind);
  }
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): never read.
  Versioned later = {{2, 0}};
  EXPECT_ERROR(Argument, "is of DLPack 2, not 1", fromDLPack(&later));
}

TEST(Interop, ThreadsCompileAndLaunchOnSeveralDevicesAtOnce) {
  Kernel shared = twice();
  std::vector<std::jthread> threads;
  for (const char *name : {"cpu", "emu:gfx942", "emu:gfx1100", "cpu:check"})
    for (int32_t seed : {1, 2})
      threads.emplace_back([=] {
        Device device = Device::open(name);
        Stream stream = device.createStream();
        auto x = device.upload({seed, 10, 100});
        twice()[{1, 3, stream}](x);
        for (int round = 0; round < 10; ++round)
          shared[{3, 1, stream}](x);
        auto most = reduce(x, Operation::max(), {}, stream).as<int32_t>();
        EXPECT_EQ(x.download(stream), (Ints{seed << 11, 10 << 11, 100 << 11}));
        EXPECT_EQ(most.download(stream), Ints{100 << 11});
      });
}
