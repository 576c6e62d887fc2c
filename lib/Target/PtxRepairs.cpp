#include "PtxRepairs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

void kdsl::target::maskWideShiftCounts(Module &module) {
  for (Function &function : module)
    for (Instruction &shift : instructions(function)) {
      if (!shift.isLogicalShift())
        continue;
      Value *count = shift.getOperand(1), *whole = nullptr;
      match(count, m_TruncOrSelf(m_Value(whole)));
      if (computeKnownBits(whole, module.getDataLayout()).countMaxActiveBits() >
          32)
        shift.setOperand(
            1, IRBuilder<>(&shift).CreateAnd(
                   count, shift.getType()->getScalarSizeInBits() - 1));
    }
}

void kdsl::target::disguiseMinimaWithOne(Module &module) {
  for (Function &function : module)
    for (Instruction &choice : instructions(function)) {
      CmpPredicate test;
      Value *x = nullptr, *a = nullptr, *b = nullptr;
      if (!match(&choice, m_Select(m_FCmp(test, m_Value(x), m_FPOne()),
                                   m_Value(), m_Value())) ||
          matchSelectPattern(&choice, a, b).Flavor != SPF_FMINNUM)
        continue;
      // `x < 1` is `x <= below`, and `x > 1` is `x >= above`.
      APFloat bound = APFloat::getOne(x->getType()->getFltSemantics());
      bool isLess = test & CmpInst::FCMP_OLT;
      bound.next(/*nextDown=*/isLess == CmpInst::isStrictPredicate(test));
      choice.setOperand(0, IRBuilder<>(&choice).CreateFCmp(
                               CmpInst::getFlippedStrictnessPredicate(test), x,
                               ConstantFP::get(x->getType(), bound)));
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

/// Converts each source that is wider than what is stored of it to an integer
/// of another size. `line` is like "st.global.v2.b8 [%rd1], {%rs1, %rs2};".
static std::string repairStore(StringRef line) {
  auto [target, sources] = line.rtrim(';').split("], ");
  unsigned stored = 0;
  target.split(' ').first.rsplit('.').second.drop_front().consumeInteger(
      10, stored);
  std::string conversions;
  SmallVector<std::string> values;
  for (StringRef source : split(sources.trim("{}"), ", ")) {
    unsigned held = source.starts_with("%rs")   ? 16
                    : source.starts_with("%rd") ? 64
                    : source.starts_with("%r")  ? 32
                                                : 0;
    values.push_back(held > stored ? formatv("%low{0}", values.size()).str()
                                   : source.str());
    if (held > stored)
      conversions += formatv(".reg .b{0} {1}; cvt.u{0}.u{2} {1}, {3}; ",
                             held == 32 ? 16 : 32, values.back(), held, source);
  }
  if (conversions.empty())
    return line.str();
  std::string list = join(values, ", ");
  return formatv("\t{{ {0}{1}], {2}; }", conversions, target.ltrim(),
                 values.size() > 1 ? "{" + list + "}" : list);
}

/// An instruction has a line of its own, such as "neg.s16 %rs2, %rs1;".
static std::string repairLine(StringRef line) {
  auto [name, rest] = line.ltrim().split('.');
  if (name == "st")
    return repairStore(line);
  auto [type, operands] = rest.split(' ');
  auto [result, sources] = operands.trim(" \t;").split(", ");
  if (name == "abs" && (type == "s32" || type == "s64"))
    return formatv("\t{{ .reg .{0} %negated; neg.{0} %negated, {2}; max.{0} "
                   "{1}, {2}, %negated; }",
                   type, result, sources);
  StringRef sign = type.take_front();
  if (type != "s16" && type != "u16")
    return line.str();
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

std::string kdsl::target::repairInstructions(StringRef ptx) {
  return join(map_range(split(ptx, '\n'), repairLine), "\n");
}
