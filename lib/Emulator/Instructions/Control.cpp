// Branches, calls, barriers, and the instructions that set a wave's mode.

#include "Bind.h"

#include "llvm/Support/MathExtras.h"

using namespace kdsl;
using namespace kdsl::emu;
using Status = Wave::Status;

namespace {

/// An instruction whose only operand is the immediate in its low 16 bits.
struct Simple {
  const char *names;
  void (*execute)(Wave &wave, uint16_t immediate);
};

} // namespace

static void branchIf(bool taken, Wave &wave, int16_t words) {
  if (taken)
    wave.pc += 4 * int64_t(words);
}

static void setModeBits(Wave &wave, unsigned offset, unsigned width,
                        uint32_t value) {
  uint32_t mask = llvm::maskTrailingOnes<uint32_t>(width) << offset;
  wave.setMode((wave.mode & ~mask) | (value << offset & mask));
}

static void sendMessage(Wave &, uint16_t message) {
  // The wave gives up its vector registers, and is about to end.
  constexpr uint16_t deallocateRegisters = 3;
  if (message != deallocateRegisters)
    throw Fault{"the emulator does not model this message"};
}

/// RDNA 4 splits the barrier in two. Here the waves meet at the second half.
static void passBarrierHalf(Wave &wave, bool signals, bool isGroups) {
  if (!isGroups)
    throw Fault{"the emulator models no barrier but the group's"};
  if (std::exchange(wave.signalled, signals) == signals)
    throw Fault{signals ? "the wave signals the barrier twice"
                        : "the wave waits at a barrier that it has not "
                          "signalled"};
  if (!signals)
    wave.status = Status::AtBarrier;
}

/// M0 holds the index in its low byte, and in bits 12 to 15 which operands
/// take it.
static void setIndexing(Wave &wave, uint32_t mask, uint32_t bits) {
  wave.sgprs[sgpr::m0] = (wave.sgprs[sgpr::m0] & ~mask) | (bits & mask);
}

// clang-format off
static constexpr Simple simple[] = {
  // Every access is complete and visible at once, so these change no value. Checks/ finds where one is missing.
  {"s_nop s_waitcnt s_waitcnt_vscnt s_waitcnt_vmcnt s_waitcnt_lgkmcnt s_waitcnt_expcnt s_waitcnt_depctr s_wait_idle "
   "s_wait_alu s_wait_loadcnt s_wait_storecnt s_wait_dscnt s_wait_kmcnt s_wait_loadcnt_dscnt s_wait_storecnt_dscnt "
   "s_wait_samplecnt s_wait_bvhcnt s_wait_expcnt global_inv global_wb global_wbinv "
   "s_inst_prefetch s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data s_prefetch_data_pc_rel "
   "s_delay_alu s_clause s_setprio s_wakeup s_set_inst_prefetch_distance v_nop ds_nop "
   "s_icache_inv s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_gl1_inv "
   "buffer_inv buffer_invl2 buffer_wbl2 buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv buffer_gl1_inv",
   [](Wave &, uint16_t) {}},
  {"s_endpgm", [](Wave &w, uint16_t) { w.status = Status::Ended; }},
  {"s_barrier", [](Wave &w, uint16_t) { w.status = Status::AtBarrier; }},
  // The group's barrier is number -1, which as an inline constant is 0xc1.
  {"s_barrier_signal", [](Wave &w, uint16_t id) { passBarrierHalf(w, true, uint8_t(id) == 0xc1); }},
  {"s_barrier_wait", [](Wave &w, uint16_t id) { passBarrierHalf(w, false, id == 0xffff); }},
  {"s_sleep s_sleep_var", [](Wave &w, uint16_t) { w.status = Status::Sleeping; }},
  {"s_trap", [](Wave &, uint16_t) { throw Fault{"the wave trapped"}; }},
  {"s_sendmsg", sendMessage},
  {"s_branch", [](Wave &w, uint16_t to) { branchIf(true, w, to); }},
  {"s_cbranch_scc0", [](Wave &w, uint16_t to) { branchIf(!w.scc, w, to); }},
  {"s_cbranch_scc1", [](Wave &w, uint16_t to) { branchIf(w.scc, w, to); }},
  {"s_cbranch_vccz", [](Wave &w, uint16_t to) { branchIf(!w.mask(sgpr::vcc), w, to); }},
  {"s_cbranch_vccnz", [](Wave &w, uint16_t to) { branchIf(w.mask(sgpr::vcc), w, to); }},
  {"s_cbranch_execz", [](Wave &w, uint16_t to) { branchIf(!w.exec(), w, to); }},
  {"s_cbranch_execnz", [](Wave &w, uint16_t to) { branchIf(w.exec(), w, to); }},
  {"s_round_mode", [](Wave &w, uint16_t mode) { setModeBits(w, 0, 4, mode); }},
  {"s_denorm_mode", [](Wave &w, uint16_t mode) { setModeBits(w, 4, 4, mode); }},
  {"s_set_gpr_idx_off", [](Wave &w, uint16_t) { w.indexing = false; }},
  {"s_set_gpr_idx_mode", [](Wave &w, uint16_t mode) { setIndexing(w, 0xf000, mode << 12); }},
};
// clang-format on

static Action bindJump(Assembly &assembly) {
  llvm::StringRef name = assembly.mnemonic;
  bool links = name == "s_getpc_b64" || name == "s_swappc_b64";
  bool jumps = name == "s_setpc_b64" || name == "s_swappc_b64";
  if (!links && !jumps)
    return nullptr;
  Operand link = links ? assembly.typed(0, Type::U64) : Operand();
  Operand target = jumps ? assembly.typed(links, Type::U64) : Operand();
  return [link, target](Wave &wave) {
    uint64_t next = target.isOff() ? wave.pc : target.read(wave);
    link.write(wave, std::exchange(wave.pc, next));
  };
}

/// Before RDNA 3, a kernel must itself say where flat accesses find its
/// scratch.
static Action bindFlatScratch(const Operand &value, bool high) {
  return [=](Wave &wave) {
    if (value.read(wave) !=
        uint32_t((scratchBase + wave.scratchOffset) >> (high ? 32 : 0)))
      throw Fault{"this is not the address of the wave's scratch"};
  };
}

static Action bindModeAccess(Assembly &assembly) {
  bool reads = assembly.mnemonic == "s_getreg_b32";
  if (!reads && !assembly.mnemonic.starts_with("s_setreg_"))
    return nullptr;
  enum { Mode = 1, FlatScratchLow = 20, FlatScratchHigh = 21 };
  uint32_t word = assembly.firstWord, id = word & 63;
  unsigned generation = assembly.machine.chip.generation;
  Operand value = assembly.typed(reads ? 0 : 1, Type::B32);
  if (!reads && generation == 10 &&
      (id == FlatScratchLow || id == FlatScratchHigh))
    return bindFlatScratch(value, id == FlatScratchHigh);
  if (id != Mode)
    throw Fault{"the emulator models no hardware register but MODE"};
  unsigned offset = word >> 6 & 31, width = (word >> 11 & 31) + 1;
  uint32_t fixed = generation >= 12 ? fixedModeBits : 0;
  return [=](Wave &wave) {
    if (reads)
      value.write(wave, (wave.mode & ~fixed) >> offset &
                            llvm::maskTrailingOnes<uint32_t>(width));
    else
      setModeBits(wave, offset, width, value.read(wave) | fixed >> offset);
  };
}

static Action bindIndexing(Assembly &assembly) {
  bool turnsOn = assembly.mnemonic == "s_set_gpr_idx_on";
  if (!turnsOn && assembly.mnemonic != "s_set_gpr_idx_idx")
    return nullptr;
  Operand index = assembly.typed(0, Type::B32);
  uint32_t operands = assembly.firstWord >> 8 & 15;
  return [=](Wave &wave) {
    setIndexing(wave, 0xff, index.read(wave));
    if (turnsOn) {
      setIndexing(wave, 0xf000, operands << 12);
      wave.indexing = true;
    }
  };
}

Action emu::bindControl(Assembly &assembly) {
  static const Table<Simple> table(simple);
  if (const Simple *entry = table.find(assembly.mnemonic)) {
    assembly.takeAll();
    return [execute = entry->execute, immediate = uint16_t(assembly.firstWord)](
               Wave &wave) { execute(wave, immediate); };
  }
  for (auto group : {bindJump, bindModeAccess, bindIndexing})
    if (Action action = group(assembly))
      return action;
  return nullptr;
}
