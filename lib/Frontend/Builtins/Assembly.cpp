// `kdsl.asm`: a GPU's own instructions.

#include "Define.h"

#include "llvm/ADT/StringExtras.h"

namespace kdsl::frontend {

static void requireTarget(Context &context, const Argument &argument) {
  StringRef target = expectString(context, argument, "the target");
  std::optional<Chip> named = Chip::find(target);
  if (target != "amd" && target != "nvidia" &&
      (!named || named->vendor == Chip::Vendor::CPU))
    failExpected(context, argument, "the target",
                 "'amd', 'nvidia' or the name of a GPU's chip");
  const Chip &chip = *context.chip;
  if (named ? named->name != chip.name
            : chip.vendor !=
                  (target == "amd" ? Chip::Vendor::AMD : Chip::Vendor::NVIDIA))
    context.failAt(argument.range, diag::assemblyTarget, target,
                   StringRef(chip.name), named ? "name" : "vendor");
}

/// LLVM would give up on the whole kernel at a `$` that it cannot replace.
static void checkText(Context &context, const Argument &argument,
                      size_t arguments) {
  StringRef rest = expectString(context, argument, "the instructions");
  if (!llvm::all_of(
          rest, [](char c) { return llvm::isPrint(c) || llvm::isSpace(c); }))
    failExpected(context, argument, "the instructions", "printable ASCII");
  while (rest.contains('$')) {
    rest = rest.split('$').second;
    if (size_t number = 0;
        !rest.consume_front("$") &&
        (rest.consumeInteger(10, number) || number > arguments))
      context.failAt(argument.range, diag::assemblyOperand, arguments);
  }
}

/// LLVM's letter for the kind of register that holds `type`.
static char registerFor(Context &context, const Argument &argument,
                        StringRef what, const Type &type) {
  ScalarKind kind = type.isScalar() ? type.scalar() : ScalarKind::Bool;
  if (!(isInteger(kind) || isFloat(kind)) || sizeOf(kind) < 2)
    failExpected(context, argument, what,
                 "an integer or a float of 16, 32 or 64 bits");
  if (context.chip->vendor == Chip::Vendor::AMD)
    return 'v';
  if (sizeOf(kind) == 2)
    return 'h';
  return (isFloat(kind) ? "fd" : "rl")[sizeOf(kind) / 8];
}

static Value emitAssembly(Context &context, Arguments a) {
  constexpr StringRef required[] = {"target", "instructions", "dtype"};
  constexpr size_t maxArguments = 30;
  context.kernel();
  if (a.size() < std::size(required))
    context.fail(diag::missingArgument, "asm", required[a.size()]);
  Arguments arguments = a.drop_front(std::size(required));
  context.limit(arguments.size(), maxArguments, "arguments of assembly");
  requireTarget(context, a[0]);
  checkText(context, a[1], arguments.size());

  Type result = expectType(context, a[2], "'dtype'");
  // The `&` lets the text write its result before it has read all arguments.
  std::string constraints = {'=', '&',
                             registerFor(context, a[2], "the result", result)};
  SmallVector<mlir::Value> operands;
  for (const Argument &argument : arguments) {
    Number number =
        settle(context, expectNumber(context, argument, "an argument"));
    constraints +=
        {',', registerFor(context, argument, "an argument", number.kind())};
    operands.push_back(materialize(context, number));
  }
  if (context.chip->vendor == Chip::Vendor::AMD)
    constraints += ",~{vcc},~{scc}";
  return Number::computed(result.scalar(), context.create<ir::AssemblyOp>(
                                               irType(context, result.scalar()),
                                               a[1].value.as<String>()->text,
                                               constraints, operands));
}

void defineAssembly(Module &operations) {
  define(operations, "asm", "*", emitAssembly);
}

} // namespace kdsl::frontend
