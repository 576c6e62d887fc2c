#include "Scheduler.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cfenv>

using namespace kdsl;
using namespace kdsl::emu;
using Status = Wave::Status;

/// The most instructions in one turn, so that a wave that spins lets the wave
/// it waits for run.
static constexpr unsigned quantum = 2048;

namespace {

/// Instructions compute with the host's floats, whatever rounding, flushing or
/// trapping the program around us has chosen.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

/// Scheduling is deterministic, so a group that returns to an earlier state
/// will never end. Brent's method finds such a cycle with one saved state.
class DeadlockDetector {
public:
  /// To be called after each round of turns.
  bool repeats(const Group &group, const std::vector<Wave> &waves) {
    if (std::exchange(changes, group.changes) != group.changes) {
      quietRounds = 0;
      saved.clear();
      return false;
    }
    if (std::ranges::equal(saved, waves, std::equal_to<WaveState>()))
      return true;
    ++quietRounds;
    if (quietRounds >= 16 && std::has_single_bit(quietRounds))
      saved.assign(waves.begin(), waves.end());
    return false;
  }

private:
  uint64_t changes = 0, quietRounds = 0;
  std::vector<WaveState> saved;
};

class Scheduler {
public:
  Scheduler(const Dispatch &dispatch, Decoder &decoder, Memory &memory)
      : dispatch(dispatch), decoder(decoder), group{memory},
        waves(dispatch.wavesPerGroup()) {
    // The hardware grants whole words, and atomics of 8 and 16 bits use that.
    group.lds.resize(llvm::alignTo(dispatch.ldsBytes(), 4));
    for (Wave &wave : waves)
      wave.group = &group;
  }

  void runGroup(Index3 id);

  uint64_t executed = 0;

private:
  void startGroup();
  void takeTurn(Wave &wave);
  [[noreturn]] void report(const Wave &wave, uint64_t address,
                           const Fault &fault) const;

  const Dispatch &dispatch;
  Decoder &decoder;
  Group group;
  std::vector<Wave> waves;
  Index3 groupId = {};
};

} // namespace

void Scheduler::report(const Wave &wave, uint64_t address,
                       const Fault &fault) const {
  unsigned lane =
      fault.lane.value_or(wave.exec() ? std::countr_zero(wave.exec()) : 0);
  Index3 item = dispatch.itemOf(&wave - waves.data(), lane);
  std::string text = decoder.textAt(address);
  throw Error(Error::Kind::Device,
              llvm::formatv("kernel '{0}' faulted: {1}\n  at {2:x}{3}\n  in "
                            "item ({4}) of group ({5})",
                            dispatch.kernel.name, fault.message,
                            address - dispatch.kernel.image->start,
                            text.empty() ? "" : ": " + text,
                            llvm::iterator_range(item),
                            llvm::iterator_range(groupId)));
}

void Scheduler::startGroup() {
  fillWithPoison(group.lds);
  for (auto [index, wave] : llvm::enumerate(waves)) {
    try {
      dispatch.startWave(wave, index, groupId);
    } catch (const Fault &fault) {
      report(wave, wave.pc, fault);
    }
  }
}

void Scheduler::takeTurn(Wave &wave) {
  uint64_t address = wave.pc;
  unsigned count = 0;
  try {
    for (; count < quantum && wave.status == Status::Running; ++count) {
      address = wave.pc;
      const Instruction &instruction = decoder.at(address);
      wave.pc += instruction.bytes;
      instruction.execute(wave);
    }
  } catch (const Fault &fault) {
    report(wave, address, fault);
  }
  executed += count;
  if (wave.status == Status::Sleeping)
    wave.status = Status::Running;
}

void Scheduler::runGroup(Index3 id) {
  groupId = id;
  startGroup();
  auto firstRunning = [&] {
    return std::ranges::find(waves, Status::Running, &Wave::status);
  };
  for (DeadlockDetector detector;;) {
    for (Wave &wave : waves)
      takeTurn(wave);
    // A barrier opens once every wave has reached it or ended.
    if (firstRunning() == waves.end())
      for (Wave &wave : waves)
        if (wave.status == Status::AtBarrier)
          wave.status = Status::Running;

    auto running = firstRunning();
    if (running == waves.end())
      return;
    if (detector.repeats(group, waves))
      report(*running, running->pc,
             {"deadlock: the group loops forever and changes nothing (groups "
              "run one after another, so none can wait for a later one)"});
  }
}

uint64_t emu::run(const Dispatch &dispatch, Decoder &decoder, Memory &memory) {
  DefaultFloatEnvironment environment;
  Scheduler scheduler(dispatch, decoder, memory);
  for (uint32_t z = 0; z < dispatch.grid[2]; ++z)
    for (uint32_t y = 0; y < dispatch.grid[1]; ++y)
      for (uint32_t x = 0; x < dispatch.grid[0]; ++x)
        scheduler.runGroup({x, y, z});
  return scheduler.executed;
}
