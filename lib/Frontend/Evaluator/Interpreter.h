// Runs the code of one frame: at compile time, or emitting it into a kernel.

#ifndef KDSL_FRONTEND_EVALUATOR_INTERPRETER_H
#define KDSL_FRONTEND_EVALUATOR_INTERPRETER_H

#include "Frame.h"

#include "../Semantics/Slices.h"

namespace kdsl::frontend {

class Interpreter {
public:
  Interpreter(Context &context, Frame &frame)
      : context(context), frame(frame) {}

  /// Runs a module's body, or that of `running`, and gives what it returns.
  Value run(ast::Block body, const Function *running);

  Value evaluate(const ast::Expr &expr);
  /// Evaluates text that is no file, where type names need no import.
  Value evaluateText(StringRef origin, StringRef text);
  Annotation evaluateAnnotation(const ast::Expr *expr);
  /// What `value` means where a type is declared.
  Annotation toAnnotation(const Argument &value);

private:
  using Action = llvm::function_ref<void()>;

  // Expressions.cpp
  Value dispatch(const ast::Expr &expr);
  Value complete(Value value);
  Argument evaluateArgument(const ast::Expr &expr) {
    return {evaluate(expr), expr.range};
  }
  Number evaluateCondition(const ast::Expr &expr);
  std::vector<Value> evaluateItems(ast::ExprList items);
  Value read(const Frame &owner, unsigned slot);
  Value visit(const ast::Name &expr);
  Value visit(const ast::FormatString &expr);
  Value visit(const ast::Dict &expr);
  Value visit(const ast::Comprehension &expr);
  void runClauses(ArrayRef<ast::Comprehension::Clause> clauses, Action produce);
  Value visit(const ast::Unary &expr);
  Value visit(const ast::Binary &expr);
  Value visitLogical(const ast::Logical &expr, bool asCondition);
  Value compareChain(const Value &left,
                     ArrayRef<ast::Link<ast::CompareOperator>> links);
  Value visit(const ast::Call &expr);
  Value visit(const ast::Slice &expr);

  // Places.cpp
  /// What a chain of subscripts and attributes names, before it is read. So
  /// `p[i].pos.x` reads or writes one field, and `T[i][j]` is one load.
  struct Place {
    Value value;
    /// If set, the value lies in memory, as this array with no axes.
    std::optional<Array> element = {};
    /// Integers that are yet to index `value`, a container of constants.
    std::vector<Value> indices = {};
    SourceRange indexRange = {};
    StringRef spelling = {};
  };
  Place locate(const ast::Expr &expr);
  /// A reference to a record names that record.
  Place placeOf(const Value &value);
  Place locateItem(Place object, const Argument &index, StringRef spelling);
  Place locateAttribute(const Place &object, const ast::Attribute &expr);
  Value read(const Place &place);
  /// Assigns to a subscript or an attribute. If `update` is given, it makes the
  /// new value of the old one and of what `operand` gives.
  void store(const ast::Expr &target, llvm::function_ref<Value()> operand,
             Update update);

  // Statements.cpp
  void execute(const ast::Stmt &stmt);
  void dispatch(const ast::Stmt &stmt);
  void bind(StringRef name, const Value &value);
  void startVariable(unsigned slot);
  void assign(const ast::Expr &target, const Value &value);
  Value applyDefinitions(const ast::Expr &target, Value value);
  void visit(const ast::Assign &stmt);
  void visit(const ast::AugmentedAssign &stmt);
  void visit(const ast::Assert &stmt);
  void visit(const ast::Import &stmt);
  void visit(const ast::ImportFrom &stmt);

  // Definitions.cpp
  Value makeFunction(const ast::FunctionDef &definition, bool isLambda);
  Value decorate(const ast::FunctionDef &stmt, ArrayRef<Argument> decorators,
                 bool isMethod);
  void visit(const ast::FunctionDef &stmt);

  // Classes.cpp
  void visit(const ast::ClassDef &stmt);
  Value defineRecord(const ast::ClassDef &stmt);
  Value defineEnumeration(const ast::ClassDef &stmt, bool holdsIntegers);
  void defineMethods(const ast::ClassDef &stmt, RecordClass &made);

  // Branches.cpp
  Value &flow(Flow which) { return frame.variables[frame.slotOf(which)].value; }
  bool isUnreachable() { return flow(Flow::Skipping).is(Value::Kind::Dead); }
  bool isCertainlySkipping() {
    return isUnreachable() || flow(Flow::Skipping).equals(1);
  }
  void proceed();
  void markUnreachable();
  bool isNeeded(const Write &write);
  void branch(const Number &condition, ArrayRef<Write> writes, Action whenTrue,
              Action whenFalse);
  void unlessSkipping(ArrayRef<Write> writes, Action action);
  void execute(ast::Block block);
  void visitBranches(const ast::If &stmt, ArrayRef<ast::If::Branch> branches);
  void visit(const ast::Return &stmt);
  void jump(bool leavesLoop);

  // Loops.cpp
  class LoopEmitter;
  void visit(const ast::While &stmt);
  void visit(const ast::For &stmt);
  void unroll(const ast::Stmt &loop, ast::Block body,
              llvm::function_ref<bool(Int128)> hasNext,
              llvm::function_ref<void(Int128)> enter);
  void leaveLoop();

  Context &context;
  Frame &frame;
  /// Null at module level.
  const Function *function = nullptr;
  bool knowsTypeNames = false;
  unsigned loopDepth = 0;
  /// Whether a `break` of the innermost loop has been evaluated.
  bool sawBreak = false;
  /// The latest `assert` whose condition was the constant false, and its
  /// message.
  const ast::Assert *failedAssertion = nullptr;
  Value failedMessage;
};

struct EnumerationWithClass {
  Value enumeration;
  /// For its methods. Null for an `IntEnum`.
  RecordClass *methods;
};
EnumerationWithClass
makeEnumeration(Context &context, StringRef name,
                ArrayRef<std::pair<StringRef, Argument>> members,
                bool holdsIntegers);

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_EVALUATOR_INTERPRETER_H
