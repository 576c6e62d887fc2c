#include "CpuDriver.h"

#include "GuardedLaunch.h"
#include "KernelLibrary.h"
#include "ThreadPool.h"

#include "../../Support/Forks.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace kdsl;
using namespace kdsl::rt;

static uint64_t divideUp(uint64_t amount, uint64_t unit) {
  return (amount + unit - 1) / unit;
}

static void *allocateAligned(uint64_t bytes, uint64_t alignment) {
  void *memory =
      std::aligned_alloc(alignment, divideUp(bytes, alignment) * alignment);
  if (!memory)
    fail(Error::Kind::OutOfMemory, "cannot allocate ", bytes, " bytes on cpu");
  return memory;
}

static unsigned countThreads() {
  constexpr unsigned maxThreads = 4096;
  if (const char *text = std::getenv("KDSL_CPU_THREADS")) {
    unsigned count = 0;
    const char *end = text + std::strlen(text);
    if (std::from_chars(text, end, count).ptr != end || count < 1 ||
        count > maxThreads)
      refuse("KDSL_CPU_THREADS must be a number from 1 to ", maxThreads,
             ", not '", text, "'");
    return count;
  }
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

namespace {
/// One thread's working memory. It only grows.
class Scratch {
public:
  void reserve(uint64_t bytes) {
    if (bytes <= size)
      return;
    memory.reset(allocateAligned(bytes, cpu::memoryAlignment));
    size = bytes;
  }
  void *data() const { return memory.get(); }

private:
  std::unique_ptr<void, void (*)(void *)> memory{nullptr, std::free};
  uint64_t size = 0;
};

/// Hands out a launch's groups in order, and each thread runs its share in
/// order too. So a group that waits for an earlier one waits for one that has
/// started, or is sure to.
class GroupQueue {
public:
  GroupQueue(const LaunchRequest &request, unsigned threads)
      : request(request),
        total(uint64_t(request.grid[0]) * request.grid[1] * request.grid[2]) {
    // Long shares stream well from memory; many shares balance the load.
    constexpr uint64_t maxItemsPerShare = 1 << 16, sharesPerThread = 16;
    share = std::clamp<uint64_t>(total / (threads * sharesPerThread), 1,
                                 maxItemsPerShare / request.block[0] /
                                     request.block[1] / request.block[2]);
  }

  uint64_t countShares() const { return divideUp(total, share); }

  bool hasMore() const { return next.load(std::memory_order_relaxed) < total; }

  /// After a fault, no share is begun.
  void drain(GuardedLaunch &launch, void *groupMemory, void *waveMemory,
             Waits::Member &thread) {
    uint64_t begin;
    while (!launch.hasFailed() &&
           (begin = next.fetch_add(share, std::memory_order_relaxed)) < total) {
      for (uint64_t end = std::min(begin + share, total); begin < end;) {
        cpu::GroupRun groups = describeRun(begin, end);
        if (!launch.run(groups, groupMemory, waveMemory, thread))
          return;
        begin += groups.count;
      }
    }
  }

private:
  /// As many groups from `begin` as lie in one row of the grid.
  cpu::GroupRun describeRun(uint64_t begin, uint64_t end) const {
    cpu::GroupRun groups;
    uint64_t rest = begin;
    for (unsigned d = 0; d < 3; ++d) {
      groups.grid[d] = request.grid[d];
      groups.block[d] = request.block[d];
      groups.first[d] = rest % request.grid[d];
      rest /= request.grid[d];
    }
    groups.count =
        std::min<uint64_t>(end - begin, request.grid[0] - groups.first[0]);
    return groups;
  }

  const LaunchRequest &request;
  uint64_t total, share;
  std::atomic<uint64_t> next = 0;
};

class CpuDriver final : public SynchronousDriver {
public:
  explicit CpuDriver(bool checks) {
    constexpr uint64_t side = cpu::maxItemsPerGroup;
    deviceInfo = {.id = checks ? "cpu:check" : "cpu",
                  .name = checks ? "the processor under the checker"
                                 : "this machine's processor",
                  .target = "cpu",
                  .memoryBytes =
                      uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                  .computeUnits = checks ? 1 : countThreads(),
                  .sharedBytesPerGroup = cpu::maxSharedBytes,
                  .maxItemsPerGroup = side,
                  .maxBlock = {side, side, side},
                  .maxGrid = {INT32_MAX, UINT16_MAX, UINT16_MAX},
                  .checks = checks};
    crew = new Crew;
  }

  ~CpuDriver() override {
    if (Crew *own = crew; !own->origin.hasForked())
      delete own;
  }

  const DeviceInfo &info() const override { return deviceInfo; }

  DeviceAddress allocate(size_t bytes) override {
    // Huge pages save most of the time that a first touch takes.
    constexpr size_t hugePage = 2 << 20;
    bool isLarge = bytes >= 2 * hugePage;
    void *memory = allocateAligned(bytes, isLarge ? hugePage : 256);
    if (isLarge)
      madvise(memory, bytes, MADV_HUGEPAGE);
    return reinterpret_cast<DeviceAddress>(memory);
  }
  void release(DeviceAddress address) noexcept override {
    std::free(toPointer(address));
  }
  void write(DeviceAddress to, const void *from, size_t bytes,
             StreamHandle) override {
    std::memcpy(toPointer(to), from, bytes);
  }
  void read(void *to, DeviceAddress from, size_t bytes, StreamHandle) override {
    std::memcpy(to, toPointer(from), bytes);
  }
  void copy(DeviceAddress to, DeviceAddress from, size_t bytes,
            StreamHandle) override {
    std::memmove(toPointer(to), toPointer(from), bytes);
  }
  void fill(DeviceAddress to, uint8_t value, size_t bytes,
            StreamHandle) override {
    std::memset(toPointer(to), value, bytes);
  }

  std::unique_ptr<LoadedKernel> load(std::span<const std::byte> image,
                                     const std::string &symbol) override;
  void run(const KernelLibrary &kernel, const LaunchRequest &request);

private:
  static void *toPointer(DeviceAddress address) {
    return reinterpret_cast<void *>(address);
  }

  struct Workspace {
    Scratch group, waves;
  };

  /// A forked child has none of the threads, and abandons it for another.
  struct Crew {
    ForkWatch origin;
    /// Launches take turns, since each can use every thread.
    std::mutex running;
    std::vector<Workspace> workspaces;
    ThreadPool pool;
  };
  Crew &ownCrew() {
    Crew *old = crew;
    if (old->origin.hasForked())
      if (auto *fresh = new Crew; !crew.compare_exchange_strong(old, fresh))
        delete fresh;
    return *crew;
  }

  DeviceInfo deviceInfo;
  std::atomic<Crew *> crew;
};

class CpuKernel final : public LoadedKernel {
public:
  CpuKernel(CpuDriver &driver, KernelLibrary library)
      : driver(driver), library(std::move(library)) {}

  void launch(const LaunchRequest &request) override {
    driver.run(library, request);
  }
  /// Each group of a cooperative launch has a thread.
  uint64_t maxResidentGroups(const LaunchRequest &) override { return 256; }

private:
  CpuDriver &driver;
  KernelLibrary library;
};
} // namespace

std::unique_ptr<LoadedKernel> CpuDriver::load(std::span<const std::byte> image,
                                              const std::string &symbol) {
  return std::make_unique<CpuKernel>(*this, KernelLibrary(image, symbol));
}

static uint64_t countWaves(const cpu::Layout &layout,
                           const std::array<uint32_t, 3> &block) {
  uint64_t rows = block[1] * block[2];
  return layout.wavesAreRows ? divideUp(block[0], layout.lanes) * rows
                             : divideUp(block[0] * rows, layout.lanes);
}

void CpuDriver::run(const KernelLibrary &kernel, const LaunchRequest &request) {
  const cpu::Layout &layout = kernel.layout();
  unsigned threads = request.isCooperative
                         ? request.grid[0] * request.grid[1] * request.grid[2]
                         : deviceInfo.computeUnits;
  GroupQueue queue(request, threads);
  threads = std::min<uint64_t>(threads, queue.countShares());

  Crew &own = ownCrew();
  std::vector<Workspace> &workspaces = own.workspaces;
  std::scoped_lock lock(own.running);
  workspaces.resize(std::max<size_t>(workspaces.size(), threads));
  for (Workspace &workspace : std::span(workspaces).first(threads)) {
    workspace.group.reserve(layout.groupBytes + request.sharedBytes);
    workspace.waves.reserve(layout.waveBytes *
                            countWaves(layout, request.block));
  }
  GuardedLaunch launch(kernel.entry(), request.arguments.data());
  Waits waits(threads, /*takesTurns=*/deviceInfo.checks,
              [&] { return queue.hasMore(); });
  own.pool.run(threads, [&](unsigned thread) {
    const Workspace &memory = workspaces[thread];
    Waits::Member member(waits);
    queue.drain(launch, memory.group.data(), memory.waves.data(), member);
  });
  launch.finish();
}

std::unique_ptr<Driver> rt::openCpu(bool checks) {
  return std::make_unique<CpuDriver>(checks);
}
