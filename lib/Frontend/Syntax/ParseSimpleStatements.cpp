// The statements that fit on a line, and the targets of assignments.

#include "Grammar.h"

using namespace kdsl::frontend;
using namespace kdsl::frontend::syntax;
using ast::BinaryOperator;
using llvm::dyn_cast;
using llvm::isa;

/// Reads the rest of the line, or recovers if it is broken.
bool Parser::parseSimpleStatements(StmtVector &block) {
  size_t size = block.size();
  do
    block.push_back(parseSimpleStatement());
  while (accept(";") && !at(Token::Kind::End));
  expectEndOfLine();
  if (!line.broken) {
    nextLine();
    return true;
  }
  block.truncate(size);
  recover();
  return false;
}

const Stmt *Parser::parseSimpleStatement() {
  SMLoc start = here();
  if (at("type") && peek(1).kind == Token::Kind::Name)
    failUnsupported("'type' statements; assign the type to a name");
  if (accept("pass"))
    return finish(make<ast::Pass>(), start);
  if (at("break") || at("continue") || at("return"))
    return finish(parseJump(), start);
  if (accept("assert"))
    return finish(parseAssert(), start);
  if (at("raise"))
    return finish(parseRaise(consume().range()), start);
  if (accept("import"))
    return finish(parseImport(), start);
  if (accept("from"))
    return finish(parseImportFrom(), start);
  return finish(parseAssignment(), start);
}

Stmt *Parser::parseJump() {
  Token keyword = consume();
  bool isReturn = keyword.text == "return";
  if (!(isReturn ? scope.inFunction : scope.inLoop))
    fail(keyword.range(), misplacedJump, keyword.text,
         isReturn ? "function" : "loop");
  if (keyword.text == "break")
    return make<ast::Break>();
  if (keyword.text == "continue")
    return make<ast::Continue>();
  auto *statement = make<ast::Return>();
  if (atExpression())
    statement->value = parseExpressions();
  return statement;
}

Stmt *Parser::parseAssert() {
  auto *statement = make<ast::Assert>();
  statement->condition = parseExpression();
  if (accept(","))
    statement->message = parseExpression();
  return statement;
}

/// `raise Name(a, b)` is `assert False, f"Name: {a} {b}"`.
Stmt *Parser::parseRaise(SourceRange keyword) {
  auto text = [&](StringRef value) {
    auto *literal = make<ast::StringLiteral>();
    literal->value = value;
    literal->range = keyword;
    return literal;
  };
  ExprVector parts = {text(parseModuleName().text)};
  if (accept("(")) {
    while (!at(")")) {
      parts.push_back(text(parts.size() == 1 ? ": " : " "));
      parts.push_back(parseExpression());
      if (!accept(","))
        break;
    }
    expectCloser(")");
  }
  auto *message = make<ast::FormatString>();
  message->parts = save(parts);
  message->specs = save(llvm::SmallVector<StringRef>(parts.size()));
  auto *never = make<ast::BoolLiteral>();
  never->range = message->range = keyword;
  auto *statement = make<ast::Assert>();
  statement->condition = never;
  statement->message = message;
  return statement;
}

//===----------------------------------------------------------------------===//
// Assignments
//===----------------------------------------------------------------------===//

static std::optional<BinaryOperator> augmentedOperator(StringRef text) {
  using enum BinaryOperator;
  if (text.consume_back("="))
    for (BinaryOperator op : {Add, Sub, Mul, Div, FloorDiv, Mod, Pow, Shl, Shr,
                              And, Or, Xor, MatMul})
      if (spelling(op) == text)
        return op;
  return std::nullopt;
}

/// Or an expression that stands alone.
Stmt *Parser::parseAssignment() {
  const Expr *last = parseExpressions();
  if (auto op = augmentedOperator(peek().text)) {
    auto *statement = make<ast::AugmentedAssign>();
    statement->target = asSingleTarget(last, "an augmented assignment");
    statement->update = {*op, consume().range(), parseExpressions()};
    return statement;
  }
  // A colon that ends the line more likely follows a misspelt keyword.
  bool annotated = at(":") && peek(1).kind != Token::Kind::End;
  if (!annotated && !at("=")) {
    auto *statement = make<ast::ExpressionStmt>();
    statement->value = last;
    return statement;
  }

  auto *statement = make<ast::Assign>();
  ExprVector targets;
  if (accept(":")) {
    targets.push_back(asSingleTarget(last, "an annotated assignment"));
    statement->annotation = parseExpression();
    last = accept("=") ? parseExpressions() : nullptr;
  } else {
    for (; accept("="); last = parseExpressions())
      targets.push_back(asTarget(last, "an assignment"));
  }
  statement->targets = save(targets);
  statement->value = last;
  return statement;
}

const Expr *Parser::parseLoopTarget() {
  return asTarget(parseCommaList(&Parser::parseLoopTargetItem), "a loop");
}

/// Stops before `in`, which a whole expression would take as a comparison.
const Expr *Parser::parseLoopTargetItem() {
  if (at("*"))
    failUnsupported("starred targets");
  return parseBinary();
}

const Expr *Parser::asTarget(const Expr *expr, StringRef statement) {
  if (isa<ast::Starred>(expr))
    fail(expr->range, unsupportedSyntax, "starred targets");
  if (!isa<ast::Tuple, ast::List>(expr))
    return asSingleTarget(expr, statement);
  const auto *list = dyn_cast<ast::List>(expr);
  ExprVector items;
  for (const Expr *item :
       list ? list->items : llvm::cast<ast::Tuple>(expr)->items)
    items.push_back(asTarget(item, statement));
  auto *tuple = make<ast::Tuple>();
  tuple->items = save(items);
  tuple->range = expr->range;
  return tuple;
}

const Expr *Parser::asSingleTarget(const Expr *expr, StringRef statement) {
  if (!isa<ast::Name, ast::Subscript, ast::Attribute>(expr))
    fail(expr->range, invalidTarget, statement);
  return expr;
}

//===----------------------------------------------------------------------===//
// Imports
//===----------------------------------------------------------------------===//

Stmt *Parser::parseImport() {
  llvm::SmallVector<ast::ImportedName, 1> modules;
  do
    modules.push_back(parseAlias(parseModuleName()));
  while (accept(","));
  auto *statement = make<ast::Import>();
  statement->modules = save(modules);
  return statement;
}

Stmt *Parser::parseImportFrom() {
  if (at(".") || at("..."))
    failUnsupported(
        "relative imports; files beside this one are found by name");
  auto *statement = make<ast::ImportFrom>();
  statement->module = parseModuleName();
  expect("import");
  if (at("*"))
    failUnsupported("'import *'; list the names");
  bool parenthesised = accept("(");
  llvm::SmallVector<ast::ImportedName, 2> names;
  do
    names.push_back(parseAlias(expectName()));
  while (accept(",") && !at(")"));
  if (parenthesised)
    expectCloser(")");
  statement->names = save(names);
  return statement;
}

ast::Identifier Parser::parseModuleName() {
  SMLoc start = here();
  std::string name = expectName().text.str();
  while (accept("."))
    name += ("." + expectName().text).str();
  return {StringRef(name).copy(context.arena), since(start)};
}

ast::ImportedName Parser::parseAlias(ast::Identifier name) {
  return {name, accept("as") ? expectName() : ast::Identifier()};
}
