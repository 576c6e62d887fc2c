#include "kdsl/Runtime/Chip.h"
#include "kdsl/Runtime/Core/Internal/State.h"
#include "kdsl/Runtime/Drivers/Internal/Backend.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <map>
#include <mutex>
#include <set>

using namespace kdsl;
using namespace kdsl::rt;

namespace {
/// A device has one state for as long as anything uses it.
struct OpenDevices {
  static OpenDevices &get() {
    static OpenDevices devices;
    return devices;
  }

  std::mutex mutex;
  std::map<std::string, std::weak_ptr<DeviceState>> opened;
};
} // namespace

/// No thread may be in a driver while that tears itself down, and a device that
/// is never closed must still tell its failures.
static void finishAtExit() {
  auto &[mutex, opened] = OpenDevices::get();
  std::unique_lock lock(mutex);
  auto devices = opened;
  lock.unlock();
  for (const auto &[name, entry] : devices)
    if (std::shared_ptr<DeviceState> device = entry.lock()) {
      device->reaper.stop();
      device->assertions.finish();
    }
}

static Device openOnce(const Backend &backend, const std::string &variant) {
  auto &[mutex, opened] = OpenDevices::get();
  std::scoped_lock lock(mutex);
  std::weak_ptr<DeviceState> &entry = opened[backend.kind + ":" + variant];
  std::shared_ptr<DeviceState> state = entry.lock();
  if (!state) {
    std::unique_ptr<Driver> driver = backend.open(variant);
    if (const DeviceInfo &info = driver->info(); !Chip::find(info.target))
      fail(Error::Kind::NoDevice, "kdsl cannot compile for ", info.target,
           ", the chip of ", info.name);
    entry = state = std::make_shared<DeviceState>(std::move(driver));
    // After the driver's library has started, so as to run before it ends.
    static auto &finishing = *new std::set<std::string>;
    if (state->isAsynchronous && finishing.insert(backend.kind).second)
      std::atexit(finishAtExit);
  }
  return handleTo(*state);
}

static std::string idOf(const Backend &backend, const std::string &variant) {
  return backend.kind + (variant.empty() ? "" : ":" + variant);
}

/// The first of a kind that opens. If none does, throws why the first did not.
static Device openFirst(const Backend &backend) {
  std::exception_ptr first;
  for (const std::string &variant : backend.variants()) {
    try {
      return openOnce(backend, variant);
    } catch (const Error &) {
      if (!first)
        first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

static Device openBest() {
  std::string reasons;
  for (const Backend &backend : backends()) {
    try {
      return openFirst(backend);
    } catch (const Error &error) {
      reasons += concat("; ", backend.kind, ": ", error.what());
    }
  }
  fail(Error::Kind::NoDevice, "no device is available", reasons);
}

static Device openVariant(const Backend &backend, std::string_view name) {
  std::string present;
  for (const std::string &variant : backend.variants()) {
    std::string id = idOf(backend, variant);
    if (name == id)
      return openOnce(backend, variant);
    present += (present.empty() ? "" : ", ") + id;
  }
  fail(Error::Kind::NoDevice, "the choices are ", present);
}

Device Device::open(std::string_view name) {
  if (name == "auto")
    return openBest();
  std::string kinds = "auto";
  for (const Backend &backend : backends()) {
    kinds += ", " + backend.kind;
    if (name.substr(0, name.find(':')) != backend.kind)
      continue;
    try {
      return name == backend.kind ? openFirst(backend)
                                  : openVariant(backend, name);
    } catch (const Error &error) {
      fail(error.kind(), "device '", name,
           "' is not available: ", error.what());
    }
  }
  refuse("unknown device '", name, "'; the kinds are ", kinds);
}

DeviceList Device::list() {
  DeviceList list;
  auto attempt = [&](const std::string &name, const auto &work) {
    try {
      work();
    } catch (const Error &error) {
      list.absent.push_back({name, error.what()});
    }
  };
  for (const Backend &backend : backends())
    attempt(backend.kind, [&] {
      for (const std::string &variant : backend.variants())
        attempt(idOf(backend, variant), [&] {
          list.present.push_back(openOnce(backend, variant).info());
        });
    });
  return list;
}

const DeviceInfo &Device::info() const { return state->info; }

void Device::wait() const {
  state->assertions.surface(AssertionTable::allStreams, [&] {
    state->reaper.drain();
    state->driver->waitForDevice();
  });
}

void Device::setCheckOptions(CheckOptions options) const {
  state->checkOptions = options;
}

void Device::setPoolLimit(size_t bytes) const { state->pool.setLimit(bytes); }

size_t Device::pooledBytes() const { return state->pool.idleBytes(); }

void Device::setPrintOptions(PrintOptions options) const {
  state->reporter.setOptions(std::move(options));
}

Stream Device::createStream() const {
  // Odd, unlike the address that a wrapped stream goes by.
  static std::atomic<StreamId> latest = defaultStreamId;
  StreamState stream{*state,
                     state->driver->createStream(/*followsDefault=*/true),
                     latest += 2};
  return Access::make<Stream>(own<StreamState>(stream, [](const auto &stream) {
    stream.device.driver->destroyStream(stream.handle);
  }));
}

Buffer Device::allocate(size_t bytes, const OptionalStream &stream) const {
  if (bytes > info().memoryBytes)
    fail(Error::Kind::OutOfMemory, "cannot allocate ", bytes,
         " bytes: ", info().id, " has ", info().memoryBytes);
  // On a GPU, an atomic of 8 or 16 bits works on the whole word round it.
  size_t padded = (bytes + 3) & ~size_t(3);
  StreamId user = stream ? state->resolve(stream).id : noStream;
  auto memory = std::make_shared<BufferState>(*state, BufferState::Kind::Owned);
  if (bytes)
    memory->block = state->isAsynchronous
                        ? state->pool.take(padded, user)
                        : Block{state->driver->allocate(padded), padded};
  if (bytes && info().checks) {
    memory->written.reset(static_cast<std::byte *>(std::calloc(padded, 1)));
    if (!memory->written)
      fail(Error::Kind::OutOfMemory, "cannot allocate ", bytes, " bytes on ",
           info().id);
  }
  return Access::make<Buffer>(memory, memory->block.address, bytes);
}

Buffer Device::placeholder(size_t bytes) const {
  auto none =
      std::make_shared<BufferState>(*state, BufferState::Kind::Placeholder);
  return Access::make<Buffer>(std::move(none), DeviceAddress(0), bytes);
}

std::shared_ptr<void> Device::allocatePinned(size_t bytes) const {
  if (state->reaper.heldBytes() > info().memoryBytes / 16)
    state->reaper.drain();
  void *memory = state->driver->allocatePinned(std::max<size_t>(bytes, 1));
  return {memory, [device = state, bytes](void *memory) {
            device->reaper.add([&driver = *device->driver,
                                memory] { driver.releasePinned(memory); },
                               bytes);
          }};
}

AnyArray Device::empty(const Type &element, Shape shape, Layout layout) const {
  return {allocate(AnyArray::bytesFor(element, shape)), element, shape, layout};
}

AnyArray Device::zeros(const Type &element, Shape shape, Layout layout) const {
  AnyArray array = empty(element, shape, layout);
  array.buffer().fill(0);
  return array;
}
