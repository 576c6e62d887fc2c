// The rules are LLVM's, from GCNHazardRecognizer and AMDGPUWaitSGPRHazards.

#include "AluWaits.h"

#include "llvm/Support/FormatVariadic.h"

using namespace kdsl;
using namespace kdsl::emu;
using Unit = Effects::Unit;

/// The fields of the wait's immediate. Zero in one waits for all of its kind.
static constexpr uint16_t saSdst = 0x0001, vaVcc = 0x0002, vaSdst = 0x0e00,
                          vaVdst = 0xf000;
static constexpr auto vccBits = [] {
  return std::bitset<sgpr::count>(3) << sgpr::vcc;
};

void AluWaits::report(unsigned half, const char *wait,
                      const Effects &writer) const {
  throw Fault{
      .message = llvm::formatv(
          "missing wait: {0} is read before the {1} {2} for the "
          "instruction that writes it",
          nameOfRegister(half, machine),
          machine.chip.generation < 12 ? "s_waitcnt_depctr" : "s_wait_alu",
          wait),
      .earlier = writer.address};
}

void AluWaits::checkPermlane(const Effects &effects) {
  if (effects.unit != Unit::Vector)
    return;
  if (execWriter && effects.isPermlane)
    throw Fault{.message = "missing wait state: v_cmpx writes exec, and no "
                           "other vector instruction comes before a permlane",
                .earlier = execWriter->address};
  if (!effects.isVectorNop)
    execWriter = effects.hasLateExec ? &effects : nullptr;
}

/// A transcendental result is safe after six vector instructions, or two more
/// transcendental ones, or an instruction that waits for all vector results.
void AluWaits::checkTranscendentals(const Effects &effects) {
  if (effects.unit == Unit::VectorMemory || effects.unit == Unit::Lds ||
      !(effects.aluWait & vaVdst))
    transcendentals = {};
  if (effects.unit != Unit::Vector)
    return;
  for (auto [writer, countThen] : transcendentals)
    if (writer && vectorCount - countThen <= 5)
      if (auto half = firstInCommon(writer->writes, effects.reads))
        report(*half, "va_vdst(0)", *writer);
  ++vectorCount;
  if (effects.hasLateResult)
    transcendentals = {{{&effects, vectorCount}, transcendentals[0]}};
}

void AluWaits::readScalar(const Effects &effects, unsigned index) {
  bool isVcc = vccBits()[index];
  if (effects.unit == Unit::Scalar)
    fromVector &= isVcc ? ~vccBits() : vccBits();
  else
    readByVector.set(index / 2);
  if (fromScalar[index])
    report(2 * index, "sa_sdst(0)", *writers[index]);
  if (fromVector[index])
    report(2 * index, isVcc ? "va_vcc(0)" : "va_sdst(0)", *writers[index]);
}

/// Once the vector ALU has read a pair of scalar registers, later writes to
/// them are not interlocked. The scalar ALU waits for the vector ALU by itself.
void AluWaits::checkScalars(const Effects &effects) {
  if (effects.unit == Unit::ScalarMemory ||
      (effects.unit == Unit::VectorMemory && effects.startsWith("buffer_")))
    fromScalar = fromVector = {};
  if (effects.unit != Unit::Scalar && effects.unit != Unit::Vector)
    return;
  if (!(effects.aluWait & saSdst))
    fromScalar.reset();
  if (!(effects.aluWait & vaVcc))
    fromVector &= ~vccBits();
  if (!(effects.aluWait & vaSdst))
    fromVector &= vccBits();

  auto forEachScalar = [](const Registers &registers, auto body) {
    for (RegisterRun run : registers)
      if (run.begin < 2 * sgpr::m0)
        for (unsigned half = run.begin; half < run.end; half += 2)
          body(half / 2);
  };
  forEachScalar(effects.reads,
                [&](unsigned index) { readScalar(effects, index); });
  forEachScalar(effects.writes, [&](unsigned index) {
    if (!readByVector[index / 2])
      return;
    // VCC counts as one register, which only its last writer holds up.
    if (vccBits()[index])
      (effects.unit == Unit::Scalar ? fromVector : fromScalar) &= ~vccBits();
    (effects.unit == Unit::Scalar ? fromScalar : fromVector).set(index);
    writers[index] = &effects;
  });
}

void AluWaits::step(const Effects &effects) {
  checkPermlane(effects);
  checkTranscendentals(effects);
  if (machine.chip.generation == 12)
    checkScalars(effects);
}
