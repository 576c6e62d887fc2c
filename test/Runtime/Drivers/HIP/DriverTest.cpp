// The HIP back end, against the stand-in's two devices.

#include "Fixture.h"

#include "kdsl/DLPack.h"

#include <thread>

using namespace kdsl;

static constexpr const char *source = R"(
import kdsl

@kdsl.kernel
def scale(x, factor):
    x[kdsl.global_id(0)] *= factor

@kdsl.kernel
def nothing():
    pass
)";

TEST_F(Hip, DescribesEachDevice) {
  DeviceInfo first = Device::open("auto").info();
  EXPECT_EQ(first.id, "hip:0");
  EXPECT_EQ(first.name, "Stand-in 0");
  EXPECT_EQ(first.target, "gfx942");
  EXPECT_EQ(first.computeUnits, 100u);
  EXPECT_EQ(first.sharedBytesPerGroup, 65536u);
  EXPECT_EQ(first.maxItemsPerGroup, 1024u);
  EXPECT_EQ(Device::open("hip:1").info().target, "gfx1100");
  EXPECT_ERROR(NoDevice,
               "device 'hip:2' is not available: the choices are hip:0, hip:1",
               Device::open("hip:2"));
}

TEST_F(Hip, CopiesAndFills) {
  Device device = Device::open("hip");
  auto from = device.upload<uint8_t>({1, 2, 3, 4}),
       to = device.empty<uint8_t>(4);
  to.buffer().copyFrom(from.buffer());
  to.buffer().slice(1, 2).fill(9);
  EXPECT_EQ(to.download(), (std::vector<uint8_t>{1, 9, 9, 4}));
}

TEST_F(Hip, OrdersAndTimesStreams) {
  Device device = Device::open("hip:1");
  Kernel scale = Module::fromString(source).kernel("scale");
  Stream one = device.createStream(), two = device.createStream();
  auto x = device.upload({1, 2, 3});
  Event start = one.record();
  scale[{1, 3, one}](x, 2);
  Event middle = one.record();
  two.after(middle);
  scale[{1, 3, two}](x, 5);
  Event end = two.record();
  EXPECT_GT(middle.millisecondsSince(start), 0);
  EXPECT_FLOAT_EQ(end.millisecondsSince(start),
                  2 * middle.millisecondsSince(start));
  EXPECT_EQ(x.download(two), (std::vector{10, 20, 30}));
}

TEST_F(Hip, WaitsBeforeItFreesWhatQueuedWorkUses) {
  Device device = Device::open("hip");
  auto x = device.upload({7});
  Module::fromString(source).kernel("scale")[{1, 1}](x, 3);
  Kernel scale = Module::fromString(source).kernel("scale");
  scale[{1, 1}](device.upload({1}), 3);
  EXPECT_EQ(x.download(), std::vector{21});
}

TEST_F(Hip, UsesTheCallersStreamAndWaitsBeforeItsMemoryGoes) {
  Device device = Device::open("hip");
  Kernel scale = Module::fromString(source).kernel("scale");
  hipStream_t stream;
  int32_t *memory;
  ASSERT_EQ(hipStreamCreateWithFlags(&stream, hipStreamDefault), hipSuccess);
  ASSERT_EQ(hipMalloc(&memory, 8), hipSuccess);
  EXPECT_EQ(nativeHandle(wrapStream(device, stream)), stream);
  // The stand-in aborts if memory is freed while work is queued.
  scale[{1, 2, wrapStream(device, stream)}](
      wrapArray(device, memory, 2, {}, Owner(memory, hipFree)), 3);
  EXPECT_EQ(standInLatestStream(), stream);
  EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}

TEST_F(Hip, DLPackNamesTheDevice) {
  Device device = Device::open("hip:1");
  DLManagedTensor *tensor = toDLPack(device.upload({4, 2}));
  EXPECT_EQ(tensor->dl_tensor.device.device_type, kDLROCM);
  EXPECT_EQ(tensor->dl_tensor.device.device_id, 1);
  EXPECT_EQ(fromDLPack(tensor).as<int32_t>().download(), (std::vector{4, 2}));
  device.wait(); // By now the tensor's deleter has run.
}

TEST_F(Hip, LaunchesWithoutArguments) {
  Device device = Device::open("hip");
  Event start = Stream(device).record();
  Module::fromString(source).kernel("nothing")[{1, 1, device}]();
  EXPECT_GT(Stream(device).record().millisecondsSince(start), 0);
}

TEST_F(Hip, ThreadsShareDevicesAndKeepTheirCurrentOne) {
  Kernel scale = Module::fromString(source).kernel("scale");
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([=] {
      Device device = Device::open(i % 2 ? "hip:1" : "hip:0");
      int current = i / 2;
      ASSERT_EQ(hipSetDevice(current), hipSuccess);
      auto x = device.upload({i, 1});
      for (int round = 0; round < 10; ++round)
        scale[{2, 1}](x, 2);
      EXPECT_EQ(x.download(), (std::vector{i * 1024, 1024}));
      ASSERT_EQ(hipGetDevice(&current), hipSuccess);
      EXPECT_EQ(current, i / 2);
    });
}

TEST_F(Hip, RefusesMoreItemsThanAPacketCounts) {
  Kernel nothing = Module::fromString(source).kernel("nothing");
  EXPECT_ERROR(Launch,
               "the launch has 4294967296 items along x; the limit on hip:0 is "
               "4294967295",
               nothing[{1 << 24, 256, Device::open("hip")}]());
}

TEST_F(Hip, ClearsItsOwnErrorsAndLeavesTheHosts) {
  standInFailOnce("hipGetDeviceProperties", hipErrorNotFound);
  EXPECT_EQ(Device::open("hip").info().id, "hip:1");
  EXPECT_EQ(hipGetLastError(), hipSuccess);

  Device device = Device::open("hip:1");
  for (const char *function : {"hipSetDevice", "hipMalloc"}) {
    standInFailOnce(function, hipErrorNotFound);
    EXPECT_THROW(device.allocate(8), Error);
    EXPECT_EQ(hipGetLastError(), hipSuccess) << function;
  }
  standInFailOnce("hipDeviceSynchronize", hipErrorNotFound);
  ASSERT_EQ(hipDeviceSynchronize(), hipErrorNotFound);
  device.allocate(8);
  EXPECT_EQ(hipGetLastError(), hipErrorNotFound);
}

TEST_F(Hip, ReportsWhatFailedAndRecovers) {
  Device device = Device::open("hip");
  Buffer all = device.allocate(device.info().memoryBytes);
  EXPECT_ERROR(OutOfMemory,
               "hip:0 failed to allocate 8 bytes: hipErrorOutOfMemory",
               device.allocate(8));
  all = device.allocate(0);

  Kernel scale = Module::fromString(source).kernel("scale");
  auto x = device.upload({4});
  auto launch = [&] { scale[{1, 1}](x, 2); };
  standInFailOnce("hipModuleLoadData", hipErrorNoBinaryForGpu);
  EXPECT_ERROR(Device,
               "hip:0 failed to load kernel 'scale': hipErrorNoBinaryForGpu",
               launch());
  standInFailOnce("hipModuleGetFunction", hipErrorNotFound);
  EXPECT_ERROR(Device, "hip:0 failed to find kernel 'scale': hipErrorNotFound",
               launch());
  standInFailOnce("hipModuleLaunchKernel", hipErrorLaunchFailure);
  EXPECT_ERROR(Device,
               "hip:0 failed to launch kernel 'scale': hipErrorLaunchFailure",
               launch());
  launch();
  EXPECT_EQ(x.download(), std::vector{8});
}
