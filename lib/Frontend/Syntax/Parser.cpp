// The entry points, and the parser's handling of tokens and errors.

#include "Grammar.h"

using namespace kdsl::frontend;
using namespace kdsl::frontend::syntax;

static std::string withLineFeeds(StringRef text) {
  std::string result;
  result.reserve(text.size());
  char previous = 0;
  for (char next : text) {
    if (next != '\n' || previous != '\r')
      result += next == '\r' ? '\n' : next;
    previous = next;
  }
  return result;
}

/// Adds `bytes` to the sources in the form that the lexer reads, unless they
/// are no text at all.
static std::optional<StringRef> addSource(ParseContext context, StringRef file,
                                          StringRef bytes) {
  auto startOfFile = [&] { return rangeOf(context.sources.add(file, "")); };
  if (bytes.size() > maxSourceBytes) {
    context.diagnostics.report(startOfFile(), sourceTooLarge, bytes.size(),
                               maxSourceBytes);
    return std::nullopt;
  }
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    context.diagnostics.report(startOfFile(), wideEncoding);
    return std::nullopt;
  }
  bytes.consume_front("\xEF\xBB\xBF");
  StringRef text = context.sources.add(file, withLineFeeds(bytes));
  if (size_t nul = text.find('\0'); nul != StringRef::npos) {
    context.diagnostics.report(rangeOf(text.substr(nul, 0)), nulByte);
    return std::nullopt;
  }
  return text;
}

Block kdsl::frontend::parseFile(ParseContext context, StringRef file,
                                StringRef text) {
  std::optional<StringRef> source = addSource(context, file, text);
  return source ? Parser(context, *source).parseModule() : Block();
}

const Expr *kdsl::frontend::parseExpression(ParseContext context,
                                            StringRef origin, StringRef text) {
  std::optional<StringRef> source = addSource(context, origin, text);
  return source ? Parser(context, *source).parseFragment() : nullptr;
}

const ast::FunctionDef *kdsl::frontend::parseFunction(ParseContext context,
                                                      StringRef text) {
  unsigned errors = context.diagnostics.errorCount();
  const ast::FunctionDef *function = nullptr;
  if (!text.starts_with("lambda")) {
    Block block = Parser(context, text).parseIndented();
    function = block.size() == 1 ? llvm::dyn_cast<ast::FunctionDef>(block[0])
                                 : nullptr;
  } else if (const auto *lambda = llvm::dyn_cast_if_present<ast::Lambda>(
                 Parser(context, text).parseFragment())) {
    function = lambda->function;
  }
  if (!function && context.diagnostics.errorCount() == errors)
    context.diagnostics.report(rangeOf(text.take_front(0)), expectedSyntax,
                               "one function", "something else");
  return context.diagnostics.errorCount() == errors ? function : nullptr;
}

Block Parser::parseIndented() {
  nextLine();
  return parseBlock(line.indentation);
}

Block Parser::parseModule() {
  nextLine();
  return parseBlock({});
}

const Expr *Parser::parseFragment() {
  startLine(lexer.readAll());
  const Expr *result = parseExpressions();
  if (!at(Token::Kind::End))
    failExpecting("the end of the expression");
  return line.broken ? nullptr : result;
}

void Parser::startLine(Line next) {
  line = std::move(next);
  position = 0;
  if (line.broken)
    abandonLine();
}

void Parser::abandonLine() {
  line.broken = true;
  position = line.tokens.size() - 1;
}

SourceRange Parser::since(SMLoc start) const {
  return {start, position ? line.tokens[position - 1].range().End : start};
}

Token Parser::consume() {
  Token token = peek();
  position += token.kind != Token::Kind::End;
  return token;
}

bool Parser::accept(StringRef text) {
  if (!at(text))
    return false;
  consume();
  return true;
}

void Parser::expect(StringRef text) {
  if (!accept(text))
    failExpecting(quote(text));
}

void Parser::expectCloser(StringRef bracket) {
  if (!accept(bracket))
    failExpecting("',' or " + quote(bracket));
}

void Parser::expectEndOfLine() {
  if (!at(Token::Kind::End))
    failExpecting("the end of the line");
}

ast::Identifier Parser::expectName() {
  if (!at(Token::Kind::Name))
    failExpecting("a name");
  Token token = consume();
  return {token.text, token.range()};
}

std::string Parser::quote(StringRef text) {
  size_t length = std::min<size_t>(text.size(), 40);
  // Never cut within a UTF-8 sequence.
  while (length < text.size() && (text[length] & 0xC0) == 0x80)
    ++length;
  return ("'" + text.take_front(length) + (length < text.size() ? "...'" : "'"))
      .str();
}

void Parser::failUnsupported(StringRef construct) {
  fail(peek().range(), unsupportedSyntax, construct);
}

void Parser::failExpecting(const llvm::Twine &what) {
  // No rule accepts these tokens, so this is where each of them ends up.
  static constexpr std::pair<StringRef, StringRef> unsupported[] = {
      {"try", "exceptions ('try')"},
      {"except", "exceptions ('except')"},
      {"finally", "exceptions ('finally')"},
      {"with", "'with' statements"},
      {"yield", "generators ('yield')"},
      {"del", "'del' statements"},
      {"global", "'global' declarations"},
      {"nonlocal", "'nonlocal' declarations"},
      {"async", "coroutines ('async')"},
      {"await", "coroutines ('await')"},
      {":=", "assignment expressions (':=')"}};
  static constexpr std::pair<StringRef, StringRef> foreign[] = {
      {"&&", "and"}, {"||", "or"}, {"!", "not"}};

  for (auto [text, construct] : unsupported)
    if (at(text))
      return failUnsupported(construct);
  for (auto [text, replacement] : foreign)
    if (at(text))
      return fail(peek().range(), foreignOperator, text, replacement);

  std::string found = quote(peek().text);
  if (at(Token::Kind::End))
    found = "the end of the line";
  else if (at(Token::Kind::String))
    found = "a string";
  else if (at(Token::Kind::Keyword))
    found = "the keyword " + found;
  fail(peek().range(), expectedSyntax, what.str(), found);
}

llvm::SaveAndRestore<unsigned> Parser::nest() {
  reachLevel(expressionLevel + 1);
  return {expressionLevel, expressionLevel + 1};
}

void Parser::reachLevel(unsigned level) {
  deepestLevel = std::max(deepestLevel, level);
  if (level > maxNesting)
    fail(peek().range(), nestingTooDeep, level, maxNesting);
}
