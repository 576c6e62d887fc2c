// How the files of this folder fill the built-in modules.

#ifndef KDSL_FRONTEND_BUILTINS_DEFINE_H
#define KDSL_FRONTEND_BUILTINS_DEFINE_H

#include "Builtins.h"

#include "../Semantics/Arithmetic.h"
#include "../Semantics/Coercion.h"

namespace kdsl::frontend {

/// Adds a function. In `parameters`, as in "a, b?", a question mark means
/// optional, and a leading "*" any number of positional arguments. Both strings
/// are literals.
Builtin &define(Module &module, StringRef name, StringRef parameters,
                Builtin::Body body);

/// Adds an empty module.
Module &defineModule(Module &parent, StringRef name);

/// The position of the string `argument` in `choices`.
unsigned expectChoice(Context &context, const Argument &argument,
                      StringRef what, ArrayRef<StringRef> choices);

void defineNumberFunctions(Module &python);
void defineSequenceFunctions(Module &python, Module &kdsl);
void definePrint(Module &python);
void defineMath(Module &math, Module &cmath);
void defineBitFunctions(Module &kdsl);
void defineChip(Module &kdsl);
/// Each of these serves both spellings.
void defineDecorators(Module &kdsl, Module &hsa);
void defineWorkItems(Module &kdsl, Module &hsa);
void defineWaves(Module &kdsl, Module &hsa);
void defineMemory(Module &kdsl, Module &hsa);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_BUILTINS_DEFINE_H
