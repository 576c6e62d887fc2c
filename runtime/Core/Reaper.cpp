#include "kdsl/Runtime/Core/Internal/Reaper.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

struct Reaper::Queue {
  struct Item {
    std::function<void()> release;
    size_t bytes;
  };

  explicit Queue(Driver &driver) : driver(driver) {}
  void waitForDevice() noexcept;
  void drain() noexcept;
  void serve() noexcept;

  Driver &driver;
  std::atomic<size_t> heldBytes = 0;

  /// Guards `waiting`, `isStopped`, and the start of the thread.
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Item> waiting;
  bool isStopped = false;

  /// Is held by whoever drains, and guards `ready`. A release may drain too.
  std::recursive_mutex draining;
  std::deque<Item> ready;
};

void Reaper::Queue::waitForDevice() noexcept {
  try {
    driver.waitForDevice();
  } catch (const Error &) { // NOLINT(bugprone-empty-catch)
    // A fault ends all work, and the device's next call reports it again.
  }
}

void Reaper::Queue::drain() noexcept {
  std::scoped_lock turn(draining);
  for (bool hasWaited = false;;) {
    if (!ready.empty()) {
      Item item = std::move(ready.front());
      ready.pop_front();
      heldBytes -= item.bytes;
      item.release();
      continue;
    }
    std::unique_lock lock(mutex);
    if (hasWaited || waiting.empty())
      return;
    ready.swap(waiting);
    lock.unlock();
    waitForDevice();
    hasWaited = true;
  }
}

void Reaper::Queue::serve() noexcept {
  std::unique_lock lock(mutex);
  while (changed.wait(lock, [&] { return isStopped || !waiting.empty(); }),
         !isStopped) {
    lock.unlock();
    drain();
    lock.lock();
  }
}

Reaper::Reaper(Driver &driver) : queue(std::make_shared<Queue>(driver)) {}

void Reaper::add(std::function<void()> release, size_t bytes) noexcept {
  if (!queue->driver.isAsynchronous())
    return release();
  try {
    std::scoped_lock lock(queue->mutex);
    if (!queue->isStopped) {
      if (!thread.joinable())
        thread = std::thread(&Queue::serve, queue);
      queue->waiting.emplace_back(std::move(release), bytes);
      queue->heldBytes += bytes;
      return queue->changed.notify_one();
    }
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch)
    // With no thread or memory to spare, the caller waits after all.
  }
  queue->waitForDevice();
  release();
}

void Reaper::drain() noexcept { queue->drain(); }

size_t Reaper::heldBytes() const { return queue->heldBytes; }

void Reaper::stop() noexcept {
  if (std::scoped_lock lock(queue->mutex);
      std::exchange(queue->isStopped, true))
    return;
  queue->changed.notify_one();
  if (thread.get_id() == std::this_thread::get_id())
    thread.detach();
  else if (thread.joinable())
    thread.join();
  drain();
}
