// A GPU's memory, kept for the next array in the order of the streams.

#ifndef KDSL_RUNTIME_CORE_INTERNAL_MEMORYPOOL_H
#define KDSL_RUNTIME_CORE_INTERNAL_MEMORYPOOL_H

#include "kdsl/Runtime/Core/Internal/Reaper.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

namespace kdsl::rt {

/// Tells streams apart for as long as the device is open.
using StreamId = uint64_t;
inline constexpr StreamId noStream = 0, defaultStreamId = 1;

/// Memory, with the work that may still be using it.
struct Block {
  /// The end of that work on one stream.
  struct Fence {
    StreamId stream;
    EventHandle event;
  };

  DeviceAddress address = 0;
  size_t bytes = 0;
  std::vector<Fence> fences = {};
  /// Whether the default stream may have such work. It gets no event, since
  /// kdsl's other streams follow it anyway.
  bool followsDefault = false;
  /// Who gave it back.
  std::thread::id thread = {};
};

/// Blocks are neither split nor joined, so each is the driver's own allocation.
class KDSL_API MemoryPool {
public:
  MemoryPool(Driver &driver, Reaper &reaper);
  /// The reaper must have stopped.
  ~MemoryPool();

  /// Waits only if much memory is on its way back, or if no other is left.
  /// `stream` is where the memory will be used, if that is known.
  Block take(size_t bytes, StreamId stream);
  /// Takes back a block whose `fences` cover all of its work.
  void give(Block block) noexcept;
  /// Takes back a block when the whole device has caught up.
  void giveLater(Block block) noexcept;
  EventHandle record(StreamHandle stream);
  /// Takes back the events, and clears the list.
  void recycle(std::vector<Block::Fence> &fences) noexcept;

  void setLimit(size_t bytes);
  size_t idleBytes() const;

private:
  static constexpr size_t maxBlocks = 256;

  size_t roundUp(size_t bytes) const;
  std::optional<Block> find(size_t bytes, StreamId stream);
  /// Frees the oldest blocks until the rest take no more than `bytes`.
  void shrink(size_t bytes) noexcept;
  void free(Block block) noexcept;

  Driver &driver;
  Reaper &reaper;
  mutable std::mutex mutex;
  std::atomic<size_t> limit;
  size_t held = 0;
  /// The oldest first.
  std::vector<Block> idle;
  std::vector<EventHandle> spareEvents;
};

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_CORE_INTERNAL_MEMORYPOOL_H
