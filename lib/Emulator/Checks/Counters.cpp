#include "Counters.h"

#include "llvm/Support/FormatVariadic.h"

using namespace kdsl;
using namespace kdsl::emu;

const char *emu::nameOfWait(Counter counter, const Chip &chip) {
  constexpr const char *older[] = {"s_waitcnt vmcnt", "s_waitcnt_vscnt",
                                   "s_waitcnt lgkmcnt", "s_waitcnt lgkmcnt(0)"};
  constexpr const char *newer[] = {"s_wait_loadcnt", "s_wait_storecnt",
                                   "s_wait_dscnt", "s_wait_kmcnt 0"};
  if (chip.generation < 10 && counter == StoreCount)
    counter = LoadCount;
  return (chip.generation < 12 ? older : newer)[counter];
}

void Counters::countWrites(const Unfinished &instruction, int change) {
  if (!instruction.delivers || instruction.effects->writes.empty())
    return;
  writers += change;
  for (RegisterRun run : instruction.effects->writes)
    for (unsigned half = run.begin; half < run.end; ++half)
      awaited[half] += change;
}

void Counters::issue(Counter counter, const Unfinished &instruction,
                     Finish finish) {
  wait(counter, capacity - 1, finish);
  Queue &queue = queues[counter];
  queue.ring[queue.issued++ % capacity] = instruction;
  countWrites(instruction, 1);
}

void Counters::wait(Counter counter, unsigned left, Finish finish) {
  for (Queue &queue = queues[counter]; queue.issued - queue.finished > left;) {
    const Unfinished &oldest = queue.ring[queue.finished++ % capacity];
    countWrites(oldest, -1);
    if (oldest.delivers)
      finish(oldest);
  }
}

void Counters::findConflict(const Effects &effects) const {
  for (Counter counter : {LoadCount, LdsCount, ScalarCount}) {
    // The later of two loads wins where they write their registers in order.
    bool inOrder = effects.counter == counter &&
                   (counter == LdsCount ||
                    (counter == LoadCount && machine.chip.generation < 12));
    const Queue &queue = queues[counter];
    for (uint64_t number = queue.issued; number-- > queue.finished;) {
      const Unfinished &earlier = queue.ring[number % capacity];
      if (!earlier.delivers)
        continue;
      auto read = firstInCommon(earlier.effects->writes, effects.reads);
      auto written = firstInCommon(earlier.effects->writes, effects.writes);
      if (read || (written && !inOrder))
        throw Fault{
            .message = llvm::formatv(
                "missing wait: {0} is {1} before the {2} for the instruction "
                "that loads it",
                nameOfRegister(read ? *read : *written, machine),
                read ? "read" : "overwritten",
                nameOfWait(counter, machine.chip)),
            .earlier = earlier.effects->address};
    }
  }
}
