// The workarounds that act on machine instructions, between LLVM's passes.

#include "Repairs.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

#include <mutex>

using namespace llvm;
using namespace kdsl::target;

static const TargetInstrInfo &getOpcodes(const MachineInstr &op) {
  return *op.getMF()->getSubtarget().getInstrInfo();
}

/// The numbers are the same for every chip, and a search for one is slow.
static const MCInstrDesc &findOpcode(const TargetInstrInfo &opcodes,
                                     StringRef name) {
  static std::mutex mutex;
  static StringMap<unsigned> found;
  std::lock_guard lock(mutex);
  auto [entry, isNew] = found.try_emplace(name, 0);
  while (isNew && opcodes.getName(entry->second) != name)
    ++entry->second;
  return opcodes.get(entry->second);
}

static StringRef nameOf(Register physical, const MachineInstr &op) {
  return op.getMF()->getSubtarget().getRegisterInfo()->getName(physical);
}

StringRef repairs::nameOf(const MachineInstr &op) {
  StringRef name = getOpcodes(op).getName(op.getOpcode());
  name.consume_back("_e32");
  name.consume_back("_e64");
  return name;
}

MachineInstrBuilder repairs::buildBefore(MachineInstr &place, StringRef name) {
  return BuildMI(*place.getParent(), place, place.getDebugLoc(),
                 findOpcode(getOpcodes(place), name));
}

/// The `s_and` goes only if VCC comes straight from a comparison. A `KILL` is
/// no instruction, but counts as another source.
void repairs::keepLiveConditionCodes(MachineFunction &function) {
  for (MachineBasicBlock &block : function)
    for (MachineInstr &op : block) {
      if (!is_contained(
              {"S_AND_B32", "S_AND_B64", "S_ANDN2_B32", "S_ANDN2_B64"},
              nameOf(op)) ||
          op.allImplicitDefsAreDead())
        continue;
      Register result = op.getOperand(0).getReg();
      if (::nameOf(result, op).starts_with("VCC") &&
          op.readsRegister(result, nullptr))
        buildBefore(op, "KILL").addDef(result).addReg(result);
    }
}

/// Whether `op` is reversed, or becomes so when its operands are swapped.
static bool mayBeReversed(const MachineInstr &op) {
  StringRef name = repairs::nameOf(op);
  return name.starts_with("V_SUB")
             ? !name.contains("_F")
             : name.contains("REV_") && !name.contains("_F");
}

/// DPP is folded into all the users of a move or into none, and never into a
/// copy.
void repairs::keepDppFromReversedOperands(MachineFunction &function) {
  MachineRegisterInfo &registers = function.getRegInfo();
  auto needsCopy = [&](const MachineInstr &user) {
    return user.isRegSequence() ? any_of(registers.use_nodbg_instructions(
                                             user.getOperand(0).getReg()),
                                         mayBeReversed)
                                : mayBeReversed(user);
  };
  for (MachineBasicBlock &block : function)
    for (MachineInstr &op : block) {
      StringRef name = nameOf(op);
      if (!name.starts_with("V_MOV_B") || !name.contains_insensitive("dpp"))
        continue;
      Register result = op.getOperand(0).getReg();
      if (none_of(registers.use_nodbg_instructions(result), needsCopy))
        continue;
      Register moved = registers.cloneVirtualRegister(result);
      op.getOperand(0).setReg(moved);
      buildBefore(*op.getNextNode(), "COPY").addDef(result).addReg(moved);
    }
}

/// For the first and the second source of an instruction that may be issued in
/// a pair: whether it is an odd vector register, or nothing if it is none.
static std::array<std::optional<bool>, 2> getParities(const MachineInstr &op) {
  std::array<std::optional<bool>, 2> parities;
  if (!repairs::nameOf(op).starts_with("V_") ||
      getOpcodes(op).getName(op.getOpcode()).ends_with("_e64"))
    return parities;
  const TargetRegisterInfo &info =
      *op.getMF()->getSubtarget().getRegisterInfo();
  for (auto [index, source] : enumerate(op.explicit_uses())) {
    std::optional<bool> &parity = parities[index > 0];
    // A later register is the tied addend of `v_fmac`.
    if (!parity && source.isReg() && !source.isTied() &&
        nameOf(source.getReg(), op).starts_with("VGPR"))
      parity = info.getEncodingValue(source.getReg()) % 2;
  }
  return parities;
}

/// Only neighbours are paired, and a `KILL` parts them at no cost.
void repairs::separateSourcesOfOneParity(MachineFunction &function) {
  for (MachineBasicBlock &block : function) {
    std::array<std::optional<bool>, 2> before;
    for (MachineInstr &op :
         instructionsWithoutDebug(block.begin(), block.end())) {
      auto own = getParities(op);
      if ((own[0] && own[0] == before[0]) || (own[1] && own[1] == before[1]))
        buildBefore(op, "KILL");
      before = own;
    }
  }
}

void repairs::waitForWriteBacks(MachineFunction &function) {
  // `vmcnt(0)`, as gfx9 encodes it.
  constexpr unsigned allOfVectorMemory = 0x0f70;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &op : block)
      if (nameOf(op) == "BUFFER_WBL2")
        BuildMI(block, std::next(MachineBasicBlock::iterator(op)),
                op.getDebugLoc(), findOpcode(getOpcodes(op), "S_WAITCNT"))
            .addImm(allOfVectorMemory);
}

/// The blocks that a later one branches back to.
static SmallVector<MachineBasicBlock *>
findLoopHeads(MachineFunction &function) {
  SmallVector<MachineBasicBlock *> heads;
  SmallPtrSet<MachineBasicBlock *, 32> earlier;
  for (MachineBasicBlock *block :
       ReversePostOrderTraversal<MachineFunction *>(&function)) {
    if (!all_of(block->predecessors(),
                [&](auto *from) { return earlier.contains(from); }))
      heads.push_back(block);
    earlier.insert(block);
  }
  return heads;
}

/// Fences ask for "soft" waits, which LLVM may drop. On each path from the head
/// of a loop, this makes the first of each kind an ordinary wait. After it,
/// nothing of that kind is left over from the previous iteration.
void repairs::keepFirstWaitsOfLoops(MachineFunction &function) {
  // An opcode and its counts, and the first such wait of each block.
  using Kind = std::pair<unsigned, int64_t>;
  DenseMap<Kind, DenseMap<MachineBasicBlock *, MachineInstr *>> firstWaits;
  for (MachineBasicBlock &block : function)
    for (MachineInstr &op : block)
      if (nameOf(op).ends_with("_soft"))
        firstWaits[{op.getOpcode(),
                    op.getOperand(op.getNumExplicitOperands() - 1).getImm()}]
            .try_emplace(&block, &op);

  SmallVector<MachineBasicBlock *> heads = findLoopHeads(function);
  for (auto &waits : make_second_range(firstWaits)) {
    SetVector<MachineBasicBlock *> reached(from_range, heads);
    for (size_t i = 0; i < reached.size(); ++i) {
      if (MachineInstr *wait = waits.lookup(reached[i]))
        wait->setDesc(findOpcode(getOpcodes(*wait),
                                 nameOf(*wait).drop_back(strlen("_soft"))));
      else
        reached.insert_range(reached[i]->successors());
    }
  }
}
