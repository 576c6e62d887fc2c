#include "Scope.h"

namespace kdsl::frontend {

using llvm::dyn_cast;
using llvm::isa;

StringRef boundName(const ast::ImportedName &imported) {
  return imported.alias.text.empty() ? imported.name.text.split('.').first
                                     : imported.alias.text;
}

void forEachExpr(const ast::Stmt &stmt,
                 llvm::function_ref<void(const ast::Expr &)> visit) {
  auto each = [&](ast::ExprList exprs) {
    for (const ast::Expr *expr : exprs)
      if (expr)
        visit(*expr);
  };
  llvm::TypeSwitch<const ast::Stmt *>(&stmt)
      .Case<ast::ExpressionStmt, ast::Return>([&](auto *s) { each(s->value); })
      .Case([&](const ast::Assign *s) {
        each(s->targets);
        each({s->annotation, s->value});
      })
      .Case([&](const ast::AugmentedAssign *s) {
        each({s->target, s->update.operand});
      })
      .Case([&](const ast::If *s) {
        for (const ast::If::Branch &branch : s->branches)
          each(branch.condition);
      })
      .Case([&](const ast::While *s) { each(s->condition); })
      .Case([&](const ast::For *s) { each({s->target, s->iterable}); })
      .Case([&](const ast::Assert *s) { each({s->condition, s->message}); })
      .Case([&](const ast::ClassDef *s) { each(s->bases); })
      .Case([&](const ast::FunctionDef *s) {
        each(s->decorators);
        for (const ast::FunctionDef::Parameter &parameter : s->parameters)
          each({parameter.annotation, parameter.defaultValue});
        each(s->returnAnnotation);
      });
}

/// The blocks directly inside `stmt`.
static SmallVector<ast::Block> blocksOf(const ast::Stmt &stmt) {
  return llvm::TypeSwitch<const ast::Stmt *, SmallVector<ast::Block>>(&stmt)
      .Case<ast::While, ast::For, ast::FunctionDef, ast::ClassDef>(
          [](auto *s) { return SmallVector<ast::Block>(1, s->body); })
      .Case([](const ast::If *s) {
        SmallVector<ast::Block> blocks(1, s->otherwise);
        for (const ast::If::Branch &branch : s->branches)
          blocks.push_back(branch.body);
        return blocks;
      })
      .Default(SmallVector<ast::Block>());
}

Scope::Scope(ArrayRef<StringRef> parameters, ast::Block body) {
  for (StringRef name : parameters)
    declare(name);
  for (const ast::Stmt *stmt : body)
    summarize(*stmt);
  captured.resize(slotNames.size());
  findCaptures(body, /*isNested=*/false);
  computeLiveness(*this, body);
}

Scope::Scope(const ast::Comprehension &comprehension) {
  Summary unused;
  for (const ast::Comprehension::Clause &clause : comprehension.clauses)
    declareTarget(*clause.target, unused);
  captured.resize(slotNames.size());
  findCaptures(comprehension, /*isNested=*/false);
}

std::optional<unsigned> Scope::find(StringRef name) const {
  auto found = slots.find(name);
  return found == slots.end() ? std::nullopt : std::optional(found->second);
}

unsigned Scope::declare(StringRef name) {
  auto [entry, isNew] = slots.try_emplace(name, slotNames.size());
  if (isNew) {
    slotNames.push_back(name);
    assignments.push_back(0);
  }
  ++assignments[entry->second];
  return entry->second;
}

void Scope::declareTarget(const ast::Expr &target, Summary &summary) {
  if (const auto *name = dyn_cast<ast::Name>(&target))
    summary.writes.push_back({declare(name->text)});
  else if (const auto *tuple = dyn_cast<ast::Tuple>(&target))
    for (const ast::Expr *item : tuple->items)
      declareTarget(*item, summary);
}

Summary Scope::summarize(const ast::Stmt &stmt) {
  Summary summary;
  auto declareImports = [&](ArrayRef<ast::ImportedName> names) {
    for (const ast::ImportedName &imported : names)
      summary.writes.push_back({declare(boundName(imported))});
  };
  llvm::TypeSwitch<const ast::Stmt *>(&stmt)
      .Case([&](const ast::Assign *s) {
        for (const ast::Expr *target : s->targets)
          declareTarget(*target, summary);
      })
      .Case<ast::AugmentedAssign, ast::For>(
          [&](auto *s) { declareTarget(*s->target, summary); })
      .Case<ast::FunctionDef, ast::ClassDef>(
          [&](auto *s) { summary.writes.push_back({declare(s->name.text)}); })
      .Case([&](const ast::Return *s) { hasResult |= s->value != nullptr; })
      .Case([&](const ast::Import *s) { declareImports(s->modules); })
      .Case([&](const ast::ImportFrom *s) { declareImports(s->names); });
  summary.leavesIteration = isa<ast::Break, ast::Continue>(stmt);
  summary.returns = isa<ast::Return>(stmt);

  if (isa<ast::If, ast::While, ast::For>(stmt)) {
    for (ast::Block block : blocksOf(stmt)) {
      for (const ast::Stmt *child : block) {
        Summary inner = summarize(*child);
        summary.writes.append(inner.writes);
        summary.leavesIteration |= inner.leavesIteration && isa<ast::If>(stmt);
        summary.returns |= inner.returns;
      }
    }
  }
  std::ranges::sort(summary.writes, {}, &Write::slot);
  summary.writes.erase(
      std::ranges::unique(summary.writes, {}, &Write::slot).begin(),
      summary.writes.end());
  return summaries[&stmt] = summary;
}

// Any name in a nested function counts as captured, even one that it shadows.
void Scope::findCaptures(ast::Block body, bool isNested) {
  for (const ast::Stmt *stmt : body) {
    // Annotations may be evaluated late, so a definition's head counts too.
    bool defines = isa<ast::FunctionDef, ast::ClassDef>(stmt);
    closures |= defines;
    forEachExpr(*stmt, [&](const ast::Expr &expr) {
      findCaptures(expr, isNested || defines);
    });
    for (ast::Block block : blocksOf(*stmt))
      findCaptures(block, isNested || defines);
  }
}

void Scope::findCaptures(const ast::Expr &expr, bool isNested) {
  if (const auto *name = dyn_cast<ast::Name>(&expr); name && isNested)
    if (std::optional<unsigned> slot = find(name->text))
      captured.set(*slot);
  if (const auto *lambda = dyn_cast<ast::Lambda>(&expr)) {
    const ast::Stmt *definition = lambda->function;
    findCaptures(definition, isNested);
  }
  ast::forEachChild(
      expr, [&](const ast::Expr &child) { findCaptures(child, isNested); });
}

} // namespace kdsl::frontend
