// `class` statements: records with their methods, and enums.

#include "Calls.h"
#include "Interpreter.h"

#include "../Semantics/Coercion.h"
#include "../Semantics/Numbers/Arithmetic.h"
#include "../Semantics/Operators.h"
#include "../Semantics/Records.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

namespace kdsl::frontend {

using llvm::dyn_cast;
using Member = RecordClass::Member;

/// The statements of the class that give a name a type or a value. All others
/// must be methods or docstrings.
static SmallVector<std::pair<StringRef, const ast::Assign *>>
findAssignments(Context &context, const ast::ClassDef &stmt) {
  SmallVector<std::pair<StringRef, const ast::Assign *>> found;
  llvm::StringSet<> seen;
  for (const ast::Stmt *member : stmt.body) {
    const auto *text = dyn_cast<ast::ExpressionStmt>(member);
    if (llvm::isa<ast::Pass>(member) ||
        (text && llvm::isa<ast::StringLiteral>(text->value)))
      continue;
    const auto *method = dyn_cast<ast::FunctionDef>(member);
    const auto *assignment = dyn_cast<ast::Assign>(member);
    const auto *target = assignment && assignment->targets.size() == 1
                             ? dyn_cast<ast::Name>(assignment->targets[0])
                             : nullptr;
    if (!method && !target)
      context.failAt(member->range, diag::unsupportedMember, "a class",
                     "this statement, only fields, constants and methods");
    StringRef name = method ? method->name.text : target->text;
    if (!seen.insert(name).second)
      context.failAt(member->range, diag::repeatedField, name);
    if (target)
      found.emplace_back(name, assignment);
  }
  return found;
}

void Interpreter::defineMethods(const ast::ClassDef &stmt, RecordClass &made) {
  for (const ast::Stmt *member : stmt.body) {
    const auto *method = dyn_cast<ast::FunctionDef>(member);
    if (!method)
      continue;
    StringRef name = method->name.text;
    auto place = context.at(method->name.range);
    // Python would call it by itself, and we would not.
    if (name.starts_with("__") && name.ends_with("__") && !isSpecialName(name))
      context.fail(diag::unsupportedMember, "a class",
                   "the method '" + name.str() + "'");
    auto decorators =
        llvm::map_to_vector(method->decorators, [&](const ast::Expr *each) {
          return evaluateArgument(*each);
        });
    const auto *first =
        decorators.empty() ? nullptr : decorators[0].value.as<Builtin>();
    auto binding = llvm::StringSwitch<Member::Binding>(first ? first->name : "")
                       .Case("property", Member::Property)
                       .Case("staticmethod", Member::Unbound)
                       .Case("classmethod", Member::Class)
                       .Default(Member::Instance);
    made.members[name] = {
        binding,
        decorate(*method,
                 ArrayRef(decorators).drop_front(binding != Member::Instance),
                 /*isMethod=*/true)};
  }
}

Value Interpreter::defineRecord(const ast::ClassDef &stmt) {
  std::vector<std::string> names;
  std::vector<Type> types;
  std::vector<Value> defaults;
  llvm::StringMap<Member> constants;
  for (auto [name, field] : findAssignments(context, stmt)) {
    auto place = context.at(field->range);
    std::optional<Type> type;
    if (field->annotation) {
      Argument declared = evaluateArgument(*field->annotation);
      type = toAnnotation(declared).type;
      if (!type)
        failExpected(context, declared, "a field's annotation", "a type");
    }
    Value value = field->value ? evaluate(*field->value) : Value();
    expectCompileTime(context, {value, field->range}, "a field's default");
    if (!type) {
      constants[name] = {Member::Unbound, value};
      continue;
    }
    names.push_back(name.str());
    types.push_back(*type);
    defaults.push_back(value);
  }
  context.allocate(2 * stmt.body.size());
  Type record =
      checkedType(context, Type::record(stmt.name.text.str(), std::move(names),
                                        std::move(types)));
  defineMethods(stmt, context.heap->addClass(
                          {record, std::move(defaults), std::move(constants)}));
  return record;
}

EnumerationWithClass
makeEnumeration(Context &context, StringRef className,
                ArrayRef<std::pair<StringRef, Argument>> members,
                bool holdsIntegers) {
  Enumeration &made =
      context.heap->add(Enumeration{className.str(), ScalarKind::Int64});
  std::optional<Int128> greatest;
  bool areIntegers = true;
  for (auto [name, given] : members) {
    if (const auto *hint = given.value.as<Hint>();
        hint && hint->meaning == Hint::Auto)
      given.value = Number::literal(greatest.value_or(0) + 1);
    expectCompileTime(context, given, "a member's value");
    if (holdsIntegers ||
        (given.value.number() && isInteger(given.value.number()->kind()))) {
      Int128 value =
          expectConstantInteger(context, given, "a member of an IntEnum");
      given.value = Number::literal(value);
      settle(context,
             *given.value.number()); // Refuses what needs over 64 bits.
      greatest = std::max(greatest.value_or(value), value);
      areIntegers &= fits(value, ScalarKind::Int64);
    } else {
      areIntegers = false;
    }
    context.spend(made.values.size());
    auto same = llvm::find_if(made.values, [&](const Value &earlier) {
      return applyCompare(context, ast::CompareOperator::Eq, earlier,
                          given.value)
          .equals(1);
    });
    made.positions[name] = same - made.values.begin();
    if (same == made.values.end()) {
      made.values.push_back(given.value);
      made.names.push_back(name.str());
    }
  }

  made.members = made.values;
  if (holdsIntegers)
    return {Value::refer(made), nullptr};
  made.type = Type::record(made.name, {areIntegers ? "value" : "position"},
                           {ScalarKind::Int64});
  for (auto [i, member] : llvm::enumerate(made.members))
    member = makeTuple(
        context, {Number::int64(areIntegers ? member.number()->integer : i)},
        made.type);
  return {Value::refer(made),
          &context.heap->addClass({.type = made.type, .enumeration = &made})};
}

Value Interpreter::defineEnumeration(const ast::ClassDef &stmt,
                                     bool holdsIntegers) {
  std::vector<std::pair<StringRef, Argument>> members;
  for (auto [name, member] : findAssignments(context, stmt)) {
    if (!member->value)
      context.failAt(member->range, diag::unsupportedMember, "an enum",
                     "a member with no value");
    members.emplace_back(name, evaluateArgument(*member->value));
  }
  auto [made, methods] =
      makeEnumeration(context, stmt.name.text, members, holdsIntegers);
  if (methods)
    defineMethods(stmt, *methods);
  else if (const auto *method =
               llvm::find_if(stmt.body, llvm::IsaPred<ast::FunctionDef>);
           method != stmt.body.end())
    context.failAt((*method)->range, diag::unsupportedMember,
                   "an IntEnum, whose members are plain integers,", "methods");
  return made;
}

void Interpreter::visit(const ast::ClassDef &stmt) {
  std::vector<Value> bases = evaluateItems(stmt.bases);
  const auto *base = bases.size() == 1 ? bases[0].as<Hint>() : nullptr;
  if (!base ||
      !llvm::is_contained({Hint::NamedTuple, Hint::Enum, Hint::IntEnum},
                          base->meaning))
    context.fail(diag::unsupportedClass, stmt.name.text);
  Value made = base->meaning == Hint::NamedTuple
                   ? defineRecord(stmt)
                   : defineEnumeration(stmt, base->meaning == Hint::IntEnum);
  bind(stmt.name.text, made);
  // A factory's variables may change before a method is used.
  if (const RecordClass *own = classOf(context, *asType(context, made));
      own && function)
    for (const Member &member : llvm::make_second_range(own->members))
      if (const auto *method = member.value.as<Function>())
        (void)annotationsOf(context, *method);
}

} // namespace kdsl::frontend
