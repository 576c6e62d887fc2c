// Folds `x | -1` before LLVM can do it wrongly.

#include "Repairs.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace kdsl::target;
using repairs::nameOf;

namespace {
/// Finds at least the constant words that `si-fold-operands` does: it looks
/// through moves and register tuples, and folds the bitwise operations.
class ConstantWords {
public:
  explicit ConstantWords(const MachineFunction &function)
      : registers(*function.getSubtarget().getRegisterInfo()) {}

  /// Takes note of the result. Definitions must come before their uses.
  void visit(const MachineInstr &op) {
    if (!op.getNumExplicitDefs() || !op.getOperand(0).getReg().isVirtual())
      return;
    Register result = op.getOperand(0).getReg();
    auto note = [&](unsigned index, std::optional<uint32_t> word) {
      if (word)
        known[result][index] = *word;
    };
    auto copy = [&](const MachineOperand &source, unsigned to) {
      for (auto [index, word] : getWords(source))
        note(to + index, word);
    };
    StringRef name = nameOf(op);
    if (op.isRegSequence()) {
      for (unsigned i = 1; i < op.getNumOperands(); i += 2)
        if (unsigned part = op.getOperand(i + 1).getImm(); isWholeWords(part))
          copy(op.getOperand(i), registers.getSubRegIdxOffset(part) / 32);
    } else if (op.isCopy() || isMove(name)) {
      const MachineOperand &source = op.getOperand(1);
      copy(source, 0);
      if (source.isImm() && name.contains("B64"))
        note(1, Hi_32(source.getImm()));
    } else if (name.consume_front("V_") || name.consume_front("S_")) {
      note(0, fold(op, name));
    }
  }

  std::optional<uint32_t> get(const MachineOperand &operand) const {
    Words words = getWords(operand);
    return words.contains(0) ? std::optional(words[0]) : std::nullopt;
  }

private:
  /// By their place in a register.
  using Words = SmallDenseMap<unsigned, uint32_t, 2>;

  static bool isMove(StringRef name) {
    return is_contained(
        {"S_MOV_B32", "S_MOV_B64", "S_MOV_B64_IMM_PSEUDO", "V_MOV_B32",
         "V_MOV_B64", "V_MOV_B64_PSEUDO", "AV_MOV_B32_IMM_PSEUDO",
         "AV_MOV_B64_IMM_PSEUDO", "V_ACCVGPR_READ_B32", "V_ACCVGPR_WRITE_B32",
         "V_ACCVGPR_MOV_B32", "V_READFIRSTLANE_B32", "V_READLANE_B32"},
        name);
  }

  bool isWholeWords(unsigned part) const {
    return registers.getSubRegIdxSize(part) % 32 == 0;
  }

  Words getWords(const MachineOperand &operand) const {
    if (operand.isImm())
      return {{0, Lo_32(operand.getImm())}};
    if (!operand.isReg())
      return Words();
    Words all = known.lookup(operand.getReg()), some;
    unsigned part = operand.getSubReg();
    if (!part)
      return all;
    unsigned first = registers.getSubRegIdxOffset(part) / 32;
    for (auto [index, word] : all)
      if (index - first < registers.getSubRegIdxSize(part) / 32)
        some[index - first] = word;
    return some;
  }

  std::optional<uint32_t> fold(const MachineInstr &op, StringRef name) const {
    if (name == "NOT_B32") {
      std::optional<uint32_t> a = get(op.getOperand(1));
      return a ? std::optional(~*a) : std::nullopt;
    }
    if (name == "CNDMASK_B32")
      return foldSelect(op);
    if (!is_contained({"AND_B32", "OR_B32", "XOR_B32", "XNOR_B32", "NAND_B32",
                       "NOR_B32", "ANDN2_B32", "ORN2_B32", "LSHL_B32",
                       "LSHLREV_B32", "LSHR_B32", "LSHRREV_B32", "ASHR_I32",
                       "ASHRREV_I32"},
                      name))
      return std::nullopt;
    std::optional<uint32_t> x = get(op.getOperand(1)),
                            y = get(op.getOperand(2));
    name = name.drop_back(strlen("_B32"));
    if (name == "AND" && (x == 0U || y == 0U))
      return 0;
    if (name == "OR" && (x == ~0U || y == ~0U))
      return ~0U;
    if (!x || !y)
      return std::nullopt;
    if (name.consume_back("REV"))
      std::swap(x, y);
    uint32_t a = *x, b = *y;
    return StringSwitch<uint32_t>(name)
        .Case("AND", a & b)
        .Case("OR", a | b)
        .Case("XOR", a ^ b)
        .Case("XNOR", ~(a ^ b))
        .Case("NAND", ~(a & b))
        .Case("NOR", ~(a | b))
        .Case("ANDN2", a & ~b)
        .Case("ORN2", a | ~b)
        .Case("LSHL", a << b % 32)
        .Case("LSHR", a >> b % 32)
        .Case("ASHR", int32_t(a) >> b % 32);
  }

  /// In the long encoding, each source follows its modifiers.
  std::optional<uint32_t> foldSelect(const MachineInstr &op) const {
    bool isLong = op.getNumExplicitOperands() > 3;
    if (isLong && (op.getOperand(1).getImm() || op.getOperand(3).getImm()))
      return std::nullopt;
    std::optional<uint32_t> first = get(op.getOperand(isLong ? 2 : 1));
    return first == get(op.getOperand(isLong ? 4 : 2)) ? first : std::nullopt;
  }

  const TargetRegisterInfo &registers;
  DenseMap<Register, Words> known;
};
} // namespace

void repairs::foldOrWithAllOnes(MachineFunction &function) {
  ConstantWords constants(function);
  for (MachineBasicBlock *block :
       ReversePostOrderTraversal<MachineFunction *>(&function))
    for (MachineInstr &op : make_early_inc_range(*block)) {
      constants.visit(op);
      StringRef name = nameOf(op);
      // LLVM leaves alone an `s_or_b32` whose condition code is read.
      if ((name != "V_OR_B32" && name != "S_OR_B32") ||
          !op.allImplicitDefsAreDead() ||
          constants.get(op.getOperand(0)) != ~0U)
        continue;
      buildBefore(op, name == "S_OR_B32" ? "S_MOV_B32" : "V_MOV_B32_e32")
          .add(op.getOperand(0))
          .addImm(-1);
      op.eraseFromParent();
    }
}
