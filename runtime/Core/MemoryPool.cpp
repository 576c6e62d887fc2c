#include "kdsl/Runtime/Core/Internal/MemoryPool.h"

#include <algorithm>
#include <bit>

using namespace kdsl;
using namespace kdsl::rt;

MemoryPool::MemoryPool(Driver &driver, Reaper &reaper)
    : driver(driver), reaper(reaper), limit(driver.info().memoryBytes / 16) {
  // So that giving back allocates nothing.
  idle.reserve(maxBlocks + 1);
  spareEvents.reserve(maxBlocks);
}

MemoryPool::~MemoryPool() {
  shrink(0);
  for (EventHandle event : spareEvents)
    driver.destroyEvent(event);
}

/// To one of eight sizes in each power of two, unless it could not be kept.
size_t MemoryPool::roundUp(size_t bytes) const {
  size_t unit = std::max<size_t>(std::bit_floor(bytes) / 8, 512);
  size_t rounded = (bytes + unit - 1) / unit * unit;
  return rounded <= limit ? rounded : bytes;
}

/// Any block of the size would be right, since its next user waits for its
/// fences. But that would tie together streams that should overlap.
std::optional<Block> MemoryPool::find(size_t bytes, StreamId stream) {
  auto isInOrder = [&](const Block &block) {
    return block.bytes == bytes &&
           (std::ranges::all_of(
                block.fences,
                [&](auto fence) { return fence.stream == stream; }) ||
            (stream == noStream && block.thread == std::this_thread::get_id()));
  };
  auto isDone = [&](const Block &block) {
    return block.bytes == bytes &&
           std::ranges::all_of(block.fences, [&](auto fence) {
             return driver.hasHappened(fence.event);
           });
  };
  std::scoped_lock lock(mutex);
  auto newest = std::find_if(idle.rbegin(), idle.rend(), isInOrder);
  auto found = newest != idle.rend() ? newest.base() - 1
                                     : std::ranges::find_if(idle, isDone);
  if (found == idle.end())
    return std::nullopt;
  Block block = std::move(*found);
  idle.erase(found);
  held -= bytes;
  return block;
}

Block MemoryPool::take(size_t bytes, StreamId stream) {
  size_t rounded = roundUp(bytes);
  std::optional<Block> found = find(rounded, stream);
  if (!found && reaper.heldBytes() > limit) {
    reaper.drain();
    found = find(rounded, stream);
  }
  if (found)
    return std::move(*found);
  try {
    return {driver.allocate(rounded), rounded};
  } catch (const Error &error) {
    reaper.drain();
    if (error.kind() != Error::Kind::OutOfMemory)
      throw;
  }
  shrink(0);
  reaper.drain();
  return {driver.allocate(bytes), bytes};
}

void MemoryPool::give(Block block) noexcept {
  block.thread = std::this_thread::get_id();
  std::unique_lock lock(mutex);
  if (block.bytes > limit) {
    lock.unlock();
    return free(std::move(block));
  }
  held += block.bytes;
  idle.push_back(std::move(block));
  bool isFull = held > limit || idle.size() > maxBlocks;
  lock.unlock();
  if (isFull)
    shrink(limit);
}

void MemoryPool::giveLater(Block block) noexcept {
  recycle(block.fences);
  reaper.add(
      [this, address = block.address, bytes = block.bytes] {
        if (bytes > limit)
          driver.release(address);
        else
          give({address, bytes});
      },
      block.bytes);
}

/// Always by way of the reaper, since the drivers' own call waits.
void MemoryPool::free(Block block) noexcept {
  recycle(block.fences);
  reaper.add(
      [&driver = driver, address = block.address] { driver.release(address); },
      block.bytes);
}

void MemoryPool::shrink(size_t bytes) noexcept {
  std::unique_lock lock(mutex);
  while (held > bytes || idle.size() > maxBlocks) {
    Block block = std::move(idle.front());
    idle.erase(idle.begin());
    held -= block.bytes;
    lock.unlock();
    free(std::move(block));
    lock.lock();
  }
}

EventHandle MemoryPool::record(StreamHandle stream) {
  EventHandle event = nullptr;
  if (std::scoped_lock lock(mutex); !spareEvents.empty()) {
    event = spareEvents.back();
    spareEvents.pop_back();
  }
  if (!event)
    event = driver.createEvent(/*isTimed=*/false);
  try {
    driver.recordEvent(event, stream);
  } catch (const Error &) {
    driver.destroyEvent(event);
    throw;
  }
  return event;
}

void MemoryPool::recycle(std::vector<Block::Fence> &fences) noexcept {
  for (auto [stream, event] : fences)
    if (std::scoped_lock lock(mutex); spareEvents.size() < maxBlocks)
      spareEvents.push_back(event);
    else
      driver.destroyEvent(event);
  fences.clear();
}

void MemoryPool::setLimit(size_t bytes) {
  limit = bytes;
  reaper.drain();
  shrink(bytes);
  reaper.drain();
}

size_t MemoryPool::idleBytes() const {
  std::scoped_lock lock(mutex);
  return held;
}
