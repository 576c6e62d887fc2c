#include "Scheduler.h"

#include "Checks/Monitor.h"
#include "kdsl/Emulator/KernelFault.h"
#include "kdsl/Runtime/Support/Interruption.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cfenv>
#include <list>
#include <random>

using namespace kdsl;
using namespace kdsl::emu;
using Status = Wave::Status;

/// The most instructions in one turn, so that a wave that spins lets the wave
/// it waits for run.
static constexpr unsigned longestTurn = 2048;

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

/// Detects deadlock by Brent's cycle detection: if memory is unchanged and the
/// schedule is fixed, a group that repeats an earlier state will spin for ever.
class LoopDetector {
public:
  /// Whether memory has been unchanged for long enough to fix the schedule.
  bool isWatching() const { return quietRounds >= 16; }
  /// Whether the group spins, and will until another group changes memory.
  bool isStuck(uint64_t changesNow) const {
    return repeated && changes == changesNow;
  }

  void endRound(uint64_t changesNow, const std::vector<Wave> &waves) {
    if (std::exchange(changes, changesNow) != changesNow) {
      quietRounds = 0;
      repeated = false;
      saved.clear();
      return;
    }
    repeated = std::ranges::equal(saved, waves, std::equal_to<WaveState>());
    ++quietRounds;
    if (isWatching() && std::has_single_bit(quietRounds))
      saved.assign(waves.begin(), waves.end());
  }

private:
  uint64_t changes = 0, quietRounds = 0;
  bool repeated = false;
  std::vector<WaveState> saved;
};

/// The room for one group, which the next takes over when it ends.
struct Resident {
  Group group;
  std::vector<Wave> waves;
  Index3 id = {};
  std::optional<GroupMonitor> monitor;
  LoopDetector loops;

  Wave *firstRunning() {
    auto found = std::ranges::find(waves, Status::Running, &Wave::status);
    return found == waves.end() ? nullptr : &*found;
  }
};

class Scheduler {
public:
  Scheduler(const Dispatch &dispatch, Decoder &decoder, uint64_t seed)
      : dispatch(dispatch), decoder(decoder), random(seed) {}

  LaunchFigures run(Memory &memory);

private:
  /// Returns false if every group has been started.
  bool startNextGroup(Resident &resident);
  void takeTurn(Resident &resident, unsigned index, unsigned length);
  void runRound(Resident &resident);
  [[noreturn]] void report(const Resident &resident, const Wave &wave,
                           uint64_t address, const Fault &fault) const;

  const Dispatch &dispatch;
  Decoder &decoder;
  std::mt19937_64 random;
  Stores stores;
  uint64_t started = 0, changes = 0;
  LaunchFigures figures;
};

} // namespace

void Scheduler::report(const Resident &resident, const Wave &wave,
                       uint64_t address, const Fault &fault) const {
  auto place = [&](const char *role, uint64_t where) {
    std::string text = decoder.textAt(where);
    where -= dispatch.kernel.image->start;
    return KernelFault::Place{where,
                              llvm::formatv("\n  {0} {1:x}{2}", role, where,
                                            text.empty() ? "" : ": " + text)};
  };
  unsigned lane =
      fault.lane.value_or(wave.exec() ? std::countr_zero(wave.exec()) : 0);
  Index3 item = dispatch.itemOf(&wave - resident.waves.data(), lane);
  std::vector places = {place("at", fault.address.value_or(address))};
  places[0].after = llvm::formatv("\n  in item ({0}) of group ({1})",
                                  llvm::iterator_range(item),
                                  llvm::iterator_range(resident.id));
  if (fault.earlier)
    places.push_back(place("after", *fault.earlier));
  throw KernelFault("kernel '" + dispatch.kernel.name +
                        "' faulted: " + fault.message,
                    places, dispatch.kernel.file);
}

/// Whether the waves of a group may run on different compute units.
static bool spansUnits(const Kernel &kernel, const Machine &machine) {
  using namespace llvm::amdhsa;
  if (machine.isRDNA())
    return kernel.descriptor.compute_pgm_rsrc1 &
           COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE;
  return kernel.descriptor.compute_pgm_rsrc3 &
         COMPUTE_PGM_RSRC3_GFX90A_TG_SPLIT;
}

bool Scheduler::startNextGroup(Resident &resident) {
  auto [width, height, depth] = dispatch.grid;
  if (started / width / height >= depth)
    return false;
  resident.id = {uint32_t(started % width), uint32_t(started / width % height),
                 uint32_t(started / width / height)};
  // The hardware grants whole words, and atomics of 8 and 16 bits use that.
  resident.group.lds.resize(llvm::alignTo(dispatch.ldsBytes(), 4));
  fillWithPoison(resident.group.lds);
  resident.waves.resize(dispatch.wavesPerGroup());
  for (auto [index, wave] : llvm::enumerate(resident.waves)) {
    wave.group = &resident.group;
    try {
      dispatch.startWave(wave, index, resident.id);
    } catch (const Fault &fault) {
      report(resident, wave, wave.pc, fault);
    }
  }
  resident.monitor.emplace(stores, started++, resident.waves, decoder.machine,
                           spansUnits(dispatch.kernel, decoder.machine));
  resident.loops = {};
  return true;
}

void Scheduler::takeTurn(Resident &resident, unsigned index, unsigned length) {
  Wave &wave = resident.waves[index];
  if (wave.status != Status::Running)
    return;
  WaveMonitor &monitor = (*resident.monitor)[index];
  uint64_t address = wave.pc;
  unsigned count = 0;
  try {
    for (; count < length && wave.status == Status::Running; ++count) {
      address = wave.pc;
      const auto &[execute, effects] = decoder.at(address);
      wave.pc += effects.bytes;
      monitor.before(effects);
      execute(wave);
      monitor.after(effects);
      figures.matrixInstructions += effects.isMatrix;
      // The wave may be polling, and only another can change what it reads.
      if (effects.scope != Effects::Scope::Wave && !effects.writes.empty())
        length = 0;
    }
    if (wave.status == Status::Ended)
      monitor.end();
  } catch (const Fault &fault) {
    report(resident, wave, address, fault);
  }
  figures.instructions += count;
  figures.bankConflicts += std::exchange(resident.group.bankConflicts, 0);
  if (wave.status == Status::Sleeping)
    wave.status = Status::Running;
}

/// Gives each of the group's waves a turn.
void Scheduler::runRound(Resident &resident) {
  bool isFixed = resident.loops.isWatching();
  unsigned waves = resident.waves.size();
  unsigned first = isFixed ? 0 : random() % waves;
  for (unsigned turn = 0; turn < waves; ++turn)
    takeTurn(resident, (first + turn) % waves,
             isFixed ? longestTurn : longestTurn >> random() % 6);

  // A barrier opens once every wave has reached it or ended.
  if (!resident.firstRunning()) {
    resident.monitor->passBarrier();
    for (Wave &wave : resident.waves)
      if (wave.status == Status::AtBarrier)
        wave.status = Status::Running;
  }
  changes += std::exchange(resident.group.changes, 0);
  resident.loops.endRound(changes, resident.waves);
}

LaunchFigures Scheduler::run(Memory &memory) {
  std::list<Resident> rooms;
  std::vector<Resident *> residents;
  while (residents.size() < residentGroups &&
         startNextGroup(rooms.emplace_back(Group{memory})))
    residents.push_back(&rooms.back());

  auto isStuck = [&](Resident *one) { return one->loops.isStuck(changes); };
  while (!residents.empty()) {
    Interruption::check();
    Resident &resident = *residents[random() % residents.size()];
    if (!isStuck(&resident)) {
      runRound(resident);
      if (!resident.firstRunning() && !startNextGroup(resident))
        std::erase(residents, &resident);
    } else if (llvm::all_of(residents, isStuck)) {
      Wave &wave = *residents.front()->firstRunning();
      report(*residents.front(), wave, wave.pc,
             {llvm::formatv("deadlock: every running group loops forever and "
                            "changes nothing (at most {0} run at once, so none "
                            "can wait for a group that has yet to start)",
                            residentGroups)});
    }
  }
  return figures;
}

static uint64_t readSeed() {
  llvm::StringRef text = std::getenv("KDSL_EMULATOR_SEED");
  uint64_t seed = 0;
  if (!text.empty() && text.getAsInteger(10, seed))
    throw Error(Error::Kind::Argument,
                "KDSL_EMULATOR_SEED must be a whole number from 0 up, not '" +
                    text.str() + "'");
  return seed;
}

LaunchFigures emu::run(const Dispatch &dispatch, Decoder &decoder,
                       Memory &memory) {
  DefaultFloatEnvironment environment;
  return Scheduler(dispatch, decoder, readSeed()).run(memory);
}
