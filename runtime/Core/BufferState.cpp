// Which streams have used a buffer, and what that means when it is dropped.

#include "kdsl/Runtime/Core/Internal/State.h"

#include <cstring>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

void BufferState::follow(const StreamState &stream) {
  bool needsDefault = block.followsDefault && stream.isWrapped;
  auto isElsewhere = [&](auto fence) { return fence.stream != stream.id; };
  // A capture cannot wait for other streams, and queues nothing yet.
  if (!(needsDefault || std::ranges::any_of(block.fences, isElsewhere)) ||
      device.driver->isCapturing(stream.handle))
    return;
  if (needsDefault) {
    block.fences.push_back({defaultStreamId, device.pool.record(nullptr)});
    block.followsDefault = false;
  }
  for (Block::Fence fence : block.fences)
    if (isElsewhere(fence))
      device.driver->orderAfterEvent(stream.handle, fence.event);
}

void BufferState::useOn(const OptionalStream &given) {
  const StreamState &stream = device.resolve(given);
  if (!device.isAsynchronous ||
      latest.load(std::memory_order_acquire) == stream.id)
    return;
  std::scoped_lock lock(mutex);
  follow(stream);
  isUntracked |= stream.isWrapped || std::erase_if(streams, [](auto &each) {
                   return each.expired();
                 });
  auto isSame = [&](auto &each) { return each.lock().get() == &stream; };
  if (isUntracked)
    streams.clear();
  else if (stream.id != defaultStreamId &&
           std::ranges::none_of(streams, isSame))
    streams.push_back(Access::share(*given));
  latest.store(stream.id, std::memory_order_release);
}

void BufferState::expose() {
  if (written)
    std::memset(written.get(), 1, block.bytes);
  std::scoped_lock lock(mutex);
  isUntracked = true;
  if (std::exchange(block.followsDefault, false))
    block.fences.push_back({defaultStreamId, device.pool.record(nullptr)});
  for (Block::Fence fence : block.fences)
    device.driver->waitForEvent(fence.event);
  device.pool.recycle(block.fences);
}

void BufferState::confineTo(const Stream &stream) {
  std::scoped_lock lock(mutex);
  if (stream.isWrapped() &&
      !device.driver->isCapturing(Access::stateOf(stream).handle)) {
    isUntracked = false;
    streams = {Access::share(stream)};
  }
}

void BufferState::giveBack() {
  // Each stream that has used the memory has waited for the old fences.
  if (latest != noStream)
    device.pool.recycle(block.fences);
  block.followsDefault = true;
  try {
    for (const auto &each : streams)
      if (std::shared_ptr<StreamState> stream = each.lock())
        block.fences.push_back(
            {stream->id, device.pool.record(stream->handle)});
      else
        isUntracked = true;
  } catch (const std::exception &) {
    isUntracked = true;
  }
  isUntracked ? device.pool.giveLater(std::move(block))
              : device.pool.give(std::move(block));
}

BufferState::~BufferState() {
  if (owner && (latest != noStream || isUntracked))
    device.reaper.add([owner = std::move(owner)] {});
  else if (block.address && device.isAsynchronous)
    giveBack();
  else if (block.address)
    device.driver->release(block.address);
}
