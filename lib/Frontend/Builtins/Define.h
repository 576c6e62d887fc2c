// How the files of this folder fill the built-in modules.

#ifndef KDSL_FRONTEND_BUILTINS_DEFINE_H
#define KDSL_FRONTEND_BUILTINS_DEFINE_H

#include "Builtins.h"

#include "../Semantics/Coercion.h"
#include "../Semantics/Numbers/Arithmetic.h"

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

/// A pair of constant powers of two that a matrix of this kernel may have.
Sides expectSides(Context &context, const Argument &shape);

/// Gives the kernel waves of `lanes` lanes, for the operation `user`.
void requireWaveSize(Context &context, unsigned lanes, StringRef user);

/// The methods of matrices.
const Module &matrixMethods();

/// Runs `step` on the state and each item of `iterable`, which may be a
/// Generator, and gives the last state. `isDone` may end a Generator early.
Value fold(Context &context, const Argument &iterable, const Value &state,
           llvm::function_ref<Value(const Value &, const Value &)> step,
           llvm::function_ref<Number(const Value &)> isDone = nullptr);

/// Python's `complex`, which keeps the precision of its arguments.
Number toComplex(Context &context, const Argument &real,
                 const Argument &imag = {});

/// Calls a device function of `kernels-dsl/builtin/`.
Value callInLibrary(Context &context, StringRef module, StringRef name,
                    ArrayRef<Value> arguments);

void defineNumberFunctions(Module &python);
void definePrint(Module &python);
void defineMath(Module &math, Module &cmath, Module &operations);
void defineClasses(Module &python, Module &enums);
void defineNumPy(Module &numpy);

// These add the language's own operations, each once. How programs spell them
// is up to `defineSpellings`.
void defineSequenceFunctions(Module &python, Module &operations);
void defineAssembly(Module &operations);
void defineBitFunctions(Module &operations);
void defineChip(Module &operations);
void defineDecorators(Module &operations);
void defineWorkItems(Module &operations);
void defineWaves(Module &operations);
void defineMemory(Module &operations);
void defineMatrices(Module &operations, Module &methods);
void defineMatrixMemory(Module &operations, Module &methods);

/// Fills `numba.cuda`, which is `kdsl.cuda` too.
void defineCuda(Module &cuda, const Module &operations);
void defineCudaJit(Module &cuda);

/// Fills the modules `kdsl` and `numba.hsa`.
using SpellingModules = std::array<Module *, 2>;
void defineSpellings(const Module &operations, SpellingModules modules);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_BUILTINS_DEFINE_H
