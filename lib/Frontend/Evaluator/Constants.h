// The host's constants as values of the language.

#ifndef KDSL_FRONTEND_EVALUATOR_CONSTANTS_H
#define KDSL_FRONTEND_EVALUATOR_CONSTANTS_H

#include "../Semantics/Context.h"

#include "kdsl/Frontend/Sources/Constant.h"

namespace kdsl::frontend {

Value toValue(Context &context, const Constant &constant);

/// The last of `constants` are passed by the names in `keywords`.
Value callWith(Context &context, const Value &callee,
               ArrayRef<Constant> constants,
               ArrayRef<std::string> keywords = {});

/// Where messages about a call from the host point, since it has no text.
SourceRange placeOf(const Value &callee);

/// Evaluates each object once.
Value fromHost(Context &context,
               const std::shared_ptr<const HostObject> &object);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_CONSTANTS_H
