// Text to syntax trees.

#ifndef KDSL_FRONTEND_PARSER_H
#define KDSL_FRONTEND_PARSER_H

#include "kdsl/Frontend/AST.h"

namespace kdsl::frontend {

inline constexpr size_t maxSourceBytes = 16 << 20;
inline constexpr unsigned maxNesting = 200;

/// What parsing needs, and what the trees point into.
struct ParseContext {
  SourceManager &sources;
  llvm::BumpPtrAllocator &arena;
  DiagnosticEngine &diagnostics;
};

/// Parses `text`, the bytes of `file` as saved, and adds it to the sources.
/// Recovers from errors, so that each mistake gives one message. Statements
/// with errors are left out of the result.
ast::Block parseFile(ParseContext context, llvm::StringRef file,
                     llvm::StringRef text);

/// Parses one expression, or a list of them as a tuple, from text that is no
/// file: a signature or a `-D` value. `origin` stands for the file's name.
/// Gives null after an error.
const ast::Expr *parseExpression(ParseContext context, llvm::StringRef origin,
                                 llvm::StringRef text);

/// Parses a `lambda`, or the lines of a `def` at any indentation. `text` lies
/// in the sources already. Gives null after an error.
const ast::FunctionDef *parseFunction(ParseContext context,
                                      llvm::StringRef text);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_PARSER_H
