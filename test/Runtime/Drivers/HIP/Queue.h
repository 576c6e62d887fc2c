// The work that one GPU of the stand-in has yet to do.

#ifndef KDSL_TEST_RUNTIME_DRIVERS_HIP_QUEUE_H
#define KDSL_TEST_RUNTIME_DRIVERS_HIP_QUEUE_H

#include <cstdint>
#include <functional>
#include <list>
#include <thread>

/// Does only the work that a wait needs, so that a missing order shows.
class Queue {
public:
  /// The null stream is number 0. It takes turns with the blocking ones.
  struct Stream {
    uint64_t number = 0;
    bool isBlocking = true;
  };
  using Ticket = uint64_t;

  /// `awaited` is work of any stream that must come first.
  Ticket add(Stream stream, std::function<void()> work, Ticket awaited = 0);
  void finish(Ticket ticket);
  void finishOldest();
  void finishAll();
  void clear() { items.clear(); }
  bool hasWorkOfThisThread() const;

private:
  struct Item {
    Ticket ticket, awaited;
    Stream stream;
    std::function<void()> work;
    std::thread::id thread = std::this_thread::get_id();
  };

  Ticket latest = 0;
  std::list<Item> items;
};

#endif // KDSL_TEST_RUNTIME_DRIVERS_HIP_QUEUE_H
