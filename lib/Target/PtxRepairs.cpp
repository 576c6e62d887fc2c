#include "PtxRepairs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

void kdsl::target::maskWideShiftCounts(Module &module) {
  for (Function &function : module)
    for (Instruction &shift : instructions(function)) {
      if (!shift.isLogicalShift() || !shift.getType()->isIntegerTy(64))
        continue;
      Value *count = shift.getOperand(1);
      if (computeKnownBits(count, module.getDataLayout()).countMaxActiveBits() >
          32)
        shift.setOperand(1, IRBuilder<>(&shift).CreateAnd(count, 63));
    }
}

/// `name` is "min" or "max", and `sign` "s" or "u".
static std::string compareWidely(StringRef name, StringRef sign,
                                 StringRef result, StringRef a, StringRef b) {
  return formatv("{{ .reg .b32 %a, %b; cvt.{1}32.{1}16 %a, {3}; "
                 "cvt.{1}32.{1}16 %b, {4}; {0}.{1}32 %a, %a, %b; "
                 "cvt.u16.u32 {2}, %a; }",
                 name, sign, result, a, b);
}

/// An instruction has a line of its own, such as "neg.s16 %rs2, %rs1;".
static std::string repairLine(StringRef line) {
  auto [name, rest] = line.ltrim().split('.');
  StringRef sign = rest.take_front();
  if (!rest.consume_front("s16 ") && !rest.consume_front("u16 "))
    return line.str();
  auto [result, sources] = rest.trim(" \t;").split(", ");
  auto [a, b] = sources.split(", ");
  if (name == "min" || name == "max")
    return "\t" + compareWidely(name, sign, result, a, b);
  if (name == "neg")
    return formatv("\tmul.lo.s16 \t{0}, {1}, -1;", result, a);
  if (name == "abs")
    return formatv(
        "\t{{ .reg .b16 %negated; mul.lo.s16 %negated, {0}, -1; {1} }", a,
        compareWidely("max", sign, result, a, "%negated"));
  return line.str();
}

std::string kdsl::target::repairShortArithmetic(StringRef ptx) {
  return join(map_range(split(ptx, '\n'), repairLine), "\n");
}
