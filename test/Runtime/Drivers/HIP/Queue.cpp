#include "Queue.h"

#include <algorithm>
#include <ranges>
#include <set>

Queue::Ticket Queue::add(Stream stream, std::function<void()> work,
                         Ticket awaited) {
  items.push_back({++latest, awaited, stream, std::move(work)});
  return latest;
}

void Queue::finish(Ticket ticket) {
  std::set<Ticket> needed = {ticket};
  std::set<uint64_t> streams;
  bool followsNull = false;
  for (const auto &[own, awaited, stream, work, thread] :
       std::views::reverse(items)) {
    if (!needed.contains(own) && !streams.contains(stream.number) &&
        !(stream.isBlocking && streams.contains(0)) &&
        !(stream.number == 0 && followsNull))
      continue;
    needed.insert({own, awaited});
    streams.insert(stream.number);
    followsNull |= stream.isBlocking;
  }
  for (auto item = items.begin(); item != items.end();) {
    bool isDue = needed.contains(item->ticket);
    if (isDue)
      item->work();
    item = isDue ? items.erase(item) : std::next(item);
  }
}

void Queue::finishOldest() {
  if (!items.empty())
    finish(items.front().ticket);
}

void Queue::finishAll() {
  for (; !items.empty(); items.pop_front())
    items.front().work();
}

bool Queue::hasWorkOfThisThread() const {
  return std::ranges::count(items, std::this_thread::get_id(), &Item::thread);
}
