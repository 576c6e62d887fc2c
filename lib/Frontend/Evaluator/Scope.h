// What is known about a function's variables before it runs.

#ifndef KDSL_FRONTEND_EVALUATOR_SCOPE_H
#define KDSL_FRONTEND_EVALUATOR_SCOPE_H

#include "../Semantics/Value.h"

#include "llvm/ADT/BitVector.h"

namespace kdsl::frontend {

/// A variable that a statement may assign, and who may read it afterwards. Only
/// variables that may be read are merged where paths join.
struct Write {
  unsigned slot;
  /// By the next statement, or a later one.
  bool liveAfter = false;
  /// After a `break` or `continue` of the loop round the statement.
  bool liveAtLoop = false;
  /// The statement is a loop: by a later iteration, or after the loop.
  bool carried = false;
};

struct Summary {
  /// Sorted by slot.
  SmallVector<Write, 1> writes;
  /// Whether it holds a `break` or `continue` of a loop round it; a `return`.
  bool leavesIteration = false, returns = false;
};

/// The variables of a module, a function or a comprehension. As in Python, a
/// name that is assigned anywhere in it is its own throughout.
class Scope {
public:
  /// The parameters have the first slots.
  Scope(ArrayRef<StringRef> parameters, ast::Block body);
  explicit Scope(const ast::Comprehension &comprehension);

  std::optional<unsigned> find(StringRef name) const;
  /// Indexed by slot.
  ArrayRef<StringRef> names() const { return slotNames; }
  const Summary &summaryOf(const ast::Stmt &stmt) const {
    return summaries.at(&stmt);
  }
  /// Whether a nested function may read the variable, at any time.
  bool isCaptured(unsigned slot) const { return captured[slot]; }
  /// Whether more than one place gives the variable a value.
  bool isReassigned(unsigned slot) const { return assignments[slot] > 1; }
  /// Whether a `return` has a value.
  bool returnsValue() const { return hasResult; }
  /// Whether a nested function may keep a frame of this scope alive.
  bool hasClosures() const { return closures; }

private:
  friend class Liveness;

  unsigned declare(StringRef name);
  void declareTarget(const ast::Expr &target, Summary &summary);
  Summary summarize(const ast::Stmt &stmt);
  void findCaptures(ast::Block body, bool isNested);
  void findCaptures(const ast::Expr &expr, bool isNested);

  llvm::StringMap<unsigned> slots;
  std::vector<StringRef> slotNames;
  llvm::DenseMap<const ast::Stmt *, Summary> summaries;
  llvm::BitVector captured;
  SmallVector<unsigned> assignments;
  bool closures = false, hasResult = false;
};

/// The name that an import binds.
StringRef boundName(const ast::ImportedName &imported);

/// Visits the expressions that `stmt` itself evaluates, targets included.
void forEachExpr(const ast::Stmt &stmt,
                 llvm::function_ref<void(const ast::Expr &)> visit);

/// Fills in the liveness flags of the summaries of `body`.
void computeLiveness(Scope &scope, ast::Block body);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_SCOPE_H
