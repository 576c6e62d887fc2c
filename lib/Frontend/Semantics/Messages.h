// Every message about what a program means. Each has a lit test.

#ifndef KDSL_FRONTEND_SEMANTICS_MESSAGES_H
#define KDSL_FRONTEND_SEMANTICS_MESSAGES_H

#include "kdsl/Frontend/Diagnostics.h"

namespace kdsl::frontend::diag {

#define KDSL_ERROR(name, id, format)                                           \
  inline constexpr DiagnosticKind name { Severity::Error, id, format }
#define KDSL_WARNING(name, id, format)                                         \
  inline constexpr DiagnosticKind name { Severity::Warning, id, format }

// Names and modules.
KDSL_ERROR(undefinedName, "undefined-name", "'{0}' is not defined{1}");
KDSL_ERROR(unassigned, "unassigned", "'{0}' is read before it is assigned");
KDSL_WARNING(maybeUnassigned, "maybe-unassigned",
             "'{0}' is not assigned on every path to here, and reads as zero "
             "where it is not");
KDSL_ERROR(noAttribute, "no-attribute", "{0} has no attribute '{1}'{2}");
KDSL_ERROR(noModule, "no-module", "cannot find the module '{0}'{1}");
KDSL_ERROR(unreadableModule, "unreadable-module", "{0}");
KDSL_ERROR(importCycle, "import-cycle",
           "import cycle: '{0}' is still being imported");
KDSL_ERROR(unknownDefinition, "unknown-definition",
           "cannot replace '{0}': the file has no such module-level "
           "constant{1}");
KDSL_ERROR(unusableCapture, "unusable-capture",
           "device code cannot use '{0}': {1}");
KDSL_ERROR(staleCapture, "stale-capture",
           "'{0}' was computed in a branch or loop that has ended, so this "
           "function can no longer read it");

// Types.
KDSL_ERROR(expected, "wrong-kind", "{0} must be {1}, not {2}");
KDSL_ERROR(badOperands, "bad-operands", "cannot apply '{0}' to {1} and {2}");
KDSL_ERROR(badOperand, "bad-operand", "cannot apply '{0}' to {1}");
KDSL_ERROR(literalDoesNotFit, "literal-does-not-fit",
           "the constant {0} does not fit in {1}");
KDSL_ERROR(constantOverflow, "constant-overflow",
           "this integer constant needs more than the limit of 128 bits");
KDSL_ERROR(divisionByZero, "division-by-zero",
           "division by zero at compile time");
KDSL_ERROR(negativePower, "negative-power",
           "an integer to a negative power is no integer; make the base a "
           "float");
KDSL_ERROR(complexToReal, "complex-to-real",
           "cannot convert {0} to {1}; use .real, .imag or abs()");
KDSL_ERROR(cannotCast, "cannot-cast", "cannot convert {0} to {1}");
KDSL_ERROR(typeMismatch, "type-mismatch", "{0} is declared as {1}, but is {2}");
KDSL_ERROR(conflictingTypes, "conflicting-types",
           "{0} is {1} on one path and {2} on another");
KDSL_ERROR(badArrayType, "bad-array-type",
           "an array type has ':' for each axis, or '::1' for the first or "
           "the last, as in float32[:, ::1]");
KDSL_ERROR(bitcastSize, "bitcast-size",
           "cannot bitcast {0} to {1}: their sizes differ");

// Compile time and run time.
KDSL_ERROR(needsKernel, "needs-kernel",
           "this exists only while a kernel runs, but is evaluated at compile "
           "time");
KDSL_ERROR(waveSizeOutsideKernel, "wave-size-outside-kernel",
           "WAVE_SIZE exists only inside kernels and device functions, since "
           "it depends on the kernel and the target");
KDSL_ERROR(chipOutsideKernel, "chip-outside-kernel",
           "kdsl.chip exists only inside kernels and device functions, since "
           "one module serves every target");
KDSL_ERROR(needsConstant, "needs-constant",
           "{0} must be known at compile time");
KDSL_ERROR(compileTimeOnly, "compile-time-only",
           "{0} can be used only at compile time, outside kernels and device "
           "functions");
KDSL_ERROR(
    runTimeList, "run-time-list",
    "a list exists only at compile time, and cannot hold run-time values; "
    "use a tuple or kdsl.local.array");
KDSL_ERROR(frozenContainer, "frozen-container",
           "cannot change {0} of the module while a kernel is compiled");
KDSL_ERROR(staticAssertion, "static-assertion",
           "assertion failed at compile time{0}");
KDSL_ERROR(limitExceeded, "limit-exceeded", "{0} {1} exceed the limit of {2}");

// Calls and definitions.
KDSL_ERROR(notCallable, "not-callable", "cannot call {0}");
KDSL_ERROR(tooManyArguments, "too-many-arguments",
           "'{0}' takes at most {1} positional argument{2}, not {3}");
KDSL_ERROR(missingArgument, "missing-argument",
           "the call of '{0}' lacks the argument '{1}'");
KDSL_ERROR(unknownKeyword, "unknown-keyword",
           "'{0}' has no parameter '{1}'{2}");
KDSL_ERROR(repeatedArgument, "repeated-argument",
           "'{0}' is given two values for '{1}'");
KDSL_ERROR(callsKernel, "calls-kernel",
           "'{0}' is a kernel, which only the host can launch");
KDSL_ERROR(undecoratedCall, "undecorated-call",
           "'{0}' runs at compile time, but this argument is a run-time "
           "value; decorate '{0}' with @kdsl.device");
KDSL_ERROR(recursion, "recursion",
           "recursion is not supported: '{0}' calls itself");
KDSL_ERROR(missingReturn, "missing-return",
           "'{0}' returns a value on some paths only");
KDSL_ERROR(kernelReturnsValue, "kernel-returns-value",
           "a kernel cannot return a value; store it in an array");
KDSL_ERROR(kernelDefault, "kernel-default",
           "a kernel's parameter cannot have a default value");
KDSL_ERROR(decoratedTwice, "decorated-twice",
           "'{0}' is already a kernel or a device function");
KDSL_ERROR(signatureLength, "signature-length",
           "the signature has {0} types, but '{1}' has {2} parameters");
KDSL_ERROR(noSignature, "no-signature", "no signature of '{0}' takes {1}");
KDSL_ERROR(unsupportedClass, "unsupported-class",
           "the only classes are records and enums: derive '{0}' from "
           "NamedTuple, Enum or IntEnum");
KDSL_ERROR(unsupportedMember, "unsupported-member", "{0} cannot have {1}");
KDSL_ERROR(notAMember, "not-a-member",
           "{0} is not the value of any member of '{1}'");
KDSL_ERROR(repeatedField, "repeated-field", "the field '{0}' is repeated");
KDSL_ERROR(waveSizeConflict, "wave-size-conflict",
           "'{0}' needs {1} lanes, but the kernel has wave_size={2}");

// Sequences and arrays.
KDSL_ERROR(notIterable, "not-iterable", "cannot iterate over {0}{1}");
KDSL_ERROR(unpackCount, "unpack-count",
           "cannot unpack {0} values into {1} targets");
KDSL_ERROR(notIndexable, "not-indexable", "cannot index {0}");
KDSL_ERROR(notAssignable, "not-assignable", "cannot assign to {0}");
KDSL_ERROR(indexOutOfRange, "index-out-of-range",
           "index {0} is out of range for {1} items");
KDSL_WARNING(outOfBounds, "out-of-bounds",
             "index {0} is out of bounds for axis {1}, which has {2} elements");
KDSL_ERROR(indexCount, "index-count", "{0} takes {1} {2}, not {3}");
KDSL_ERROR(missingKey, "missing-key", "the dict has no key {0}");
KDSL_ERROR(zeroStep, "zero-step", "a step cannot be zero");
KDSL_ERROR(shapeMismatch, "shape-mismatch", "{0}");
KDSL_ERROR(badFormat, "bad-format", "'{0}' is no format specification for {1}");
KDSL_ERROR(emptySequence, "empty-sequence", "'{0}' needs at least one item");

// Assembly.
KDSL_ERROR(assemblyTarget, "asm-target",
           "this assembly is for '{0}', but the kernel is compiled for {1}; "
           "put it under `if kdsl.chip.{2} == \"{0}\"`, with portable code in "
           "the other branch");
KDSL_ERROR(assemblyOperand, "asm-operand",
           "a '$' in assembly must be followed by 0 for the result, by the "
           "number of one of the {0} arguments, or by another '$'");

// Matrices.
KDSL_ERROR(matrixGroupSize, "matrix-group-size",
           "a matrix is spread over the group, so its kernel must say how "
           "large that is: give @kdsl.kernel a group_size of 64, 128, 256, 512 "
           "or 1024");
KDSL_ERROR(matrixTooLarge, "matrix-too-large",
           "a {0} x {1} matrix has {2} elements for each of the group's {3} "
           "items, and the limit is {4}");
KDSL_ERROR(matrixSides, "matrix-sides",
           "cannot {0} {1} and {2}: their sides do not match");
KDSL_ERROR(mmaTypes, "mma-types",
           "cannot multiply {0} by {1}: the factors must have one float type, "
           "or both be 8-bit floats, or both int8");

#undef KDSL_ERROR
#undef KDSL_WARNING

} // namespace kdsl::frontend::diag

#endif // KDSL_FRONTEND_SEMANTICS_MESSAGES_H
