#include "Waits.h"

#include <thread>

using namespace kdsl::rt;

void Waits::Member::takeTurn(std::unique_lock<std::mutex> &lock) {
  if (!waits.takesTurns)
    return;
  waits.line.push_back(&turn);
  turn.wait(lock, [&] { return waits.line.front() == &turn; });
}

void Waits::Member::endTurn() {
  if (!waits.takesTurns)
    return;
  waits.line.pop_front();
  if (!waits.line.empty())
    waits.line.front()->notify_one();
}

Waits::Member::Member(Waits &waits) : waits(waits) {
  std::unique_lock lock(waits.mutex);
  ++waits.running;
  waits.noteChange();
  takeTurn(lock);
}

Waits::Member::~Member() {
  std::scoped_lock lock(waits.mutex);
  --waits.running;
  waits.noteChange();
  endTurn();
}

bool Waits::Member::idle(bool isNew) {
  std::unique_lock lock(waits.mutex);
  if (isNew)
    waits.noteChange();
  if (epoch != waits.epoch) {
    epoch = waits.epoch;
    looks = 0;
  }
  // The turns before the first call may be older than the last change.
  waits.stuck += ++looks == 2;
  if (waits.stuck == waits.running &&
      (waits.running == waits.threads || !waits.hasWork()))
    return false;
  endTurn();
  takeTurn(lock);
  lock.unlock();
  std::this_thread::yield();
  return true;
}
