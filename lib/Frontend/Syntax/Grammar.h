// The recursive-descent parser, whose members are spread over the Parse*.cpp
// files.
//
// An error moves the cursor to the end of the line and silences further errors
// on it. Every loop over tokens then ends by itself, and expression parsers
// return placeholders rather than null, so only statements check for failure.

#ifndef KDSL_LIB_FRONTEND_SYNTAX_GRAMMAR_H
#define KDSL_LIB_FRONTEND_SYNTAX_GRAMMAR_H

#include "Lexer.h"
#include "Messages.h"

#include "kdsl/Frontend/Parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace kdsl::frontend::syntax {

using ast::Block;
using ast::Expr;
using ast::Stmt;
using ExprVector = llvm::SmallVector<const Expr *>;
using StmtVector = llvm::SmallVector<const Stmt *>;
using llvm::SMLoc;

class Parser {
public:
  /// `text` lies in the context's sources.
  Parser(ParseContext context, StringRef text)
      : context(context), lexer(text, context.diagnostics) {}

  Block parseModule();
  /// The same, with the indentation of the first line.
  Block parseIndented();
  /// Reads the whole text as a list of expressions. Null after an error.
  const Expr *parseFragment();

private:
  using ItemParser = const Expr *(Parser::*)();

  // Parser.cpp: tokens, errors and nodes.
  void startLine(Line next);
  const Token &peek(size_t ahead = 0) const {
    return line.tokens[std::min(position + ahead, line.tokens.size() - 1)];
  }
  bool at(StringRef text) const { return peek().text == text; }
  bool at(Token::Kind kind) const { return peek().kind == kind; }
  SMLoc here() const { return peek().range().Start; }
  /// From `start` to the end of the latest token consumed.
  SourceRange since(SMLoc start) const;
  Token consume();
  bool accept(StringRef text);
  void expect(StringRef text);
  /// Expects the bracket that ends a list with commas.
  void expectCloser(StringRef bracket);
  void expectEndOfLine();
  ast::Identifier expectName();

  template <typename... Arguments>
  void fail(SourceRange range, const DiagnosticKind &kind,
            Arguments &&...arguments) {
    if (!line.broken)
      context.diagnostics.report(range, kind, arguments...);
    abandonLine();
  }
  void abandonLine();
  /// Rejects the next token.
  void failExpecting(const llvm::Twine &what);
  void failUnsupported(StringRef construct);
  /// Token text for a message: quoted, and cut short.
  static std::string quote(StringRef text);

  /// Enters one more level of an expression, for as long as the result lives.
  llvm::SaveAndRestore<unsigned> nest();
  void reachLevel(unsigned level);

  template <typename Node>
  Node *make() {
    return new (context.arena) Node();
  }
  template <typename Node>
  Node *finish(Node *node, SMLoc start) {
    node->range = since(start);
    return node;
  }
  template <typename T>
  llvm::ArrayRef<T> save(const llvm::SmallVectorImpl<T> &items) {
    return llvm::ArrayRef<T>(items).copy(context.arena);
  }
  const Expr *placeholder() { return finish(make<ast::Name>(), here()); }

  // ParseOperators.cpp
  bool atExpression() const;
  const Expr *parseExpressions();
  const Expr *parseCommaList(ItemParser parseItem);
  const Expr *parseStarredExpression();
  const Expr *rejectStar(const Expr *expr);
  const Expr *parseExpression();
  const Expr *parseLogical(bool isAnd);
  const Expr *parseNegation();
  const Expr *parseComparison();
  std::optional<ast::CompareOperator> acceptComparison();
  const Expr *parseBinary(unsigned precedence = 0);
  const Expr *parseFactor();
  const Expr *parseUnary(ast::UnaryOperator op, ItemParser parseOperand);
  const Expr *parsePower();

  // ParseAtoms.cpp
  const Expr *parsePrimary();
  const Expr *parseAttribute(const Expr *object, SMLoc start);
  const Expr *parseSubscript(const Expr *object, SMLoc start);
  const Expr *parseIndex();
  const Expr *parseCall(const Expr *callee, SMLoc start);
  ast::Call::Argument parseArgument();
  const Expr *parseAtom();
  const Expr *parseParentheses();
  const Expr *parseList();
  const Expr *parseDict();
  ast::ExprList parseRemainingItems(const Expr *first, StringRef closer);
  ast::Comprehension *parseComprehension(const Expr *element);

  // ParseLiterals.cpp
  const Expr *parseNumber();
  const Expr *parseInteger(Token token, StringRef digits, unsigned radix);
  const Expr *parseStrings();
  struct StringBuilder;
  void appendString(StringBuilder &builder, StringRef token);
  void appendEscape(std::string &text, StringRef &rest);
  void appendField(StringBuilder &builder, StringRef &rest);
  const Expr *takeText(StringBuilder &builder);

  // Generators.cpp
  const ast::FunctionDef *makeFold(const ast::Comprehension &generator);

  // ParseStatements.cpp
  void nextLine();
  /// How the current line's indentation compares; less at the end of the file.
  std::strong_ordering compareIndentation(Indentation other);
  bool atClause(Indentation owner, StringRef keyword);
  Block parseBlock(Indentation indentation);
  Block parseNestedBlock(Indentation owner);
  bool parseSuite(Block &body);
  void skipBlock(Indentation owner);
  void parseStrayBlocks(Indentation owner);
  void recover();
  void parseStatement(StmtVector &block);
  const Stmt *parseIf();
  const Stmt *parseWhile();
  const Stmt *parseFor();
  bool parseLoopBody(Block &body);

  // ParseSimpleStatements.cpp
  bool parseSimpleStatements(StmtVector &block);
  const Stmt *parseSimpleStatement();
  Stmt *parseJump();
  Stmt *parseAssert();
  Stmt *parseRaise(SourceRange keyword);
  Stmt *parseAssignment();
  Stmt *parseImport();
  Stmt *parseImportFrom();
  ast::Identifier parseModuleName();
  ast::ImportedName parseAlias(ast::Identifier name);
  const Expr *parseLoopTarget();
  const Expr *parseLoopTargetItem();
  const Expr *asTarget(const Expr *expr, StringRef statement);
  const Expr *asSingleTarget(const Expr *expr, StringRef statement);

  // ParseDefinitions.cpp
  const Stmt *parseDecorated();
  ast::FunctionDef *parseFunction();
  const Expr *parseLambda();
  llvm::ArrayRef<ast::FunctionDef::Parameter> parseParameters(StringRef closer);
  ast::FunctionDef::Parameter parseParameter(bool annotated, bool keywordOnly);
  const Stmt *parseClass();

  ParseContext context;
  Lexer lexer;
  Line line;
  size_t position = 0;
  bool atEndOfFile = false;
  Indentation previousIndentation;

  struct Scope {
    bool inLoop = false, inFunction = false;
    /// The block's header was not understood, so its indentation and what may
    /// stand in it are unknown.
    bool stray = false;
  } scope;
  unsigned blockLevel = 0;
  unsigned expressionLevel = 0;
  /// The deepest level within the primary that is being parsed. Each suffix of
  /// a primary pushes all that came before it one level down.
  unsigned deepestLevel = 0;
};

} // namespace kdsl::frontend::syntax

#endif // KDSL_LIB_FRONTEND_SYNTAX_GRAMMAR_H
