#include "Ptxas.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace kdsl;

/// What `ptxas -v` prints, or nothing if it is absent or refuses.
static std::optional<std::string> runPtxas(StringRef ptx, StringRef target) {
  ErrorOr<std::string> ptxas = sys::findProgramByName("ptxas");
  SmallString<128> input, log;
  if (!ptxas || sys::fs::createTemporaryFile("kdsl", "ptx", input))
    return std::nullopt;
  FileRemover removeInput(input);
  if (sys::fs::createTemporaryFile("kdsl", "log", log))
    return std::nullopt;
  FileRemover removeLog(log);
  if (errorToBool(writeToOutput(input, [&](raw_ostream &stream) {
        stream << ptx;
        return Error::success();
      })))
    return std::nullopt;
  std::string architecture = "-arch=" + target.str();
  if (sys::ExecuteAndWait(
          *ptxas, {*ptxas, "-v", architecture, input, "-o", "/dev/null"},
          std::nullopt, {StringRef(), log.str(), log.str()}))
    return std::nullopt;
  auto text = MemoryBuffer::getFile(log);
  return text ? std::optional((*text)->getBuffer().str()) : std::nullopt;
}

/// The number before `words`.
static std::optional<uint64_t> findFigure(StringRef log, StringRef words) {
  SmallVector<StringRef, 2> groups;
  uint64_t figure = 0;
  if (Regex(("([0-9]+) " + words).str()).match(log, &groups) &&
      to_integer(groups[1], figure))
    return figure;
  return std::nullopt;
}

/// Each quarter of a multiprocessor has 512 registers a lane, in blocks of 8.
static uint64_t getWarpsPerQuarter(uint64_t registers, unsigned capability) {
  bool isLarge = is_contained({70U, 72U, 80U, 90U, 100U, 103U}, capability);
  uint64_t slots = isLarge ? 16 : capability == 75 ? 8 : 12;
  return std::min(slots, 512 / alignTo(std::max<uint64_t>(registers, 1), 8));
}

void kdsl::target::measurePtx(StringRef ptx, const Chip &chip,
                              Resources &resources) {
  std::optional<std::string> log = runPtxas(ptx, chip.name);
  if (!log) {
    resources.remark = "Registers, spills and occupancy need a ptxas for this "
                       "target on PATH.";
    return;
  }
  resources.vectorRegisters = findFigure(*log, "registers");
  resources.sharedBytes = findFigure(*log, "bytes smem").value_or(0);
  resources.scratchBytes = findFigure(*log, "bytes stack frame");
  resources.vectorSpills =
      findFigure(*log, "bytes spill stores").value_or(0) / 4;
  resources.wavesPerSimd = getWarpsPerQuarter(
      resources.vectorRegisters.value_or(0), chip.generation);
}
