// Calls. A function that device code calls is evaluated in place, so every
// kernel comes out as one function with nothing left to inline.

#ifndef KDSL_FRONTEND_EVALUATOR_CALLS_H
#define KDSL_FRONTEND_EVALUATOR_CALLS_H

#include "../Semantics/Context.h"

namespace kdsl::frontend {

Value call(Context &context, const Value &callee, Arguments arguments);

/// Runs the body with `active`, given one argument for each parameter.
Value runFunction(Context &context, const Function &function,
                  Arguments arguments, Activation active);

/// One for each parameter, then the result's; from annotations and signature.
ArrayRef<Annotation> annotationsOf(Context &context, const Function &function);

/// The parameters' types in a signature, a tuple of types, or a lone type.
std::vector<Value> signatureParameters(const Value &signature);

/// "(float32[::1], int64)".
std::string describeArguments(Arguments arguments);

/// `function`, with that one of its list of signatures that fits best.
const Function &chooseOverload(Context &context, const Function &function,
                               Arguments arguments);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_CALLS_H
