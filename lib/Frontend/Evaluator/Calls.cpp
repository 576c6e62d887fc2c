#include "Calls.h"

#include "Interpreter.h"
#include "Session.h"

#include "../Semantics/Coercion.h"
#include "../Semantics/Matrices.h"
#include "../Semantics/Numbers/Arithmetic.h"
#include "../Semantics/Records.h"

namespace kdsl::frontend {

using Role = Function::Role;

namespace {
/// What a function, builtin or record takes.
struct Parameters {
  StringRef callee;
  ArrayRef<StringRef> names;
  /// How many may be given by position.
  size_t positional;
  /// Further positional arguments are appended.
  bool variadic = false;
};
} // namespace

/// Puts the arguments in the parameters' order. Those left out are Unassigned.
static std::vector<Argument>
arrange(Context &context, const Parameters &parameters, Arguments arguments) {
  std::vector<Argument> result(parameters.names.size(), {{}, context.here});
  size_t next = 0;
  for (const Argument &argument : arguments) {
    if (!argument.keyword.empty())
      continue;
    if (next < parameters.positional)
      result[next++] = argument;
    else if (parameters.variadic)
      result.push_back(argument);
    else
      context.failAt(
          argument.range, diag::tooManyArguments, parameters.callee, next,
          next == 1 ? "" : "s",
          std::ranges::count(arguments, StringRef(), &Argument::keyword));
  }
  for (const Argument &argument : arguments) {
    if (argument.keyword.empty())
      continue;
    const auto *found = llvm::find(parameters.names, argument.keyword);
    if (found == parameters.names.end())
      context.failAt(argument.range, diag::unknownKeyword, parameters.callee,
                     argument.keyword,
                     suggest(argument.keyword, parameters.names));
    Argument &place = result[found - parameters.names.begin()];
    if (place)
      context.failAt(argument.range, diag::repeatedArgument, parameters.callee,
                     argument.keyword);
    place = argument;
  }
  return result;
}

static std::vector<Argument> arrangeWithDefaults(Context &context,
                                                 const Parameters &parameters,
                                                 Arguments arguments,
                                                 ArrayRef<Value> defaults) {
  std::vector<Argument> result = arrange(context, parameters, arguments);
  for (auto [i, argument] : llvm::enumerate(result)) {
    if (!argument && i < defaults.size())
      argument.value = defaults[i];
    if (!argument)
      context.fail(diag::missingArgument, parameters.callee,
                   parameters.names[i]);
  }
  return result;
}

static Value callBuiltin(Context &context, const Builtin &builtin,
                         Arguments arguments) {
  ArrayRef<StringRef> names = builtin.parameters;
  std::vector<Argument> arranged =
      arrange(context,
              {builtin.name, names, builtin.variadic ? 0 : names.size(),
               builtin.variadic},
              arguments);
  for (unsigned i = 0; i < builtin.required; ++i)
    if (!arranged[i])
      context.fail(diag::missingArgument, builtin.name, names[i]);
  return builtin.body(context, arranged);
}

std::string describeArguments(Arguments arguments) {
  auto parts = llvm::map_to_vector(
      arguments, [](const Argument &each) { return describe(each.value); });
  return "(" + llvm::join(parts, ", ") + ")";
}

/// Constants count by their type alone, and functions and types by identity.
static void writeSpecialization(llvm::raw_ostream &os, const Value &value) {
  if (const auto *function = value.as<Function>()) {
    // Device code may evaluate one `lambda` many times.
    os << function->definition;
    if (!function->enclosing->emits)
      os << function->enclosing;
  } else if (const auto *tuple = value.as<Tuple>(); tuple && !tuple->record) {
    for (const Value &item : tuple->items)
      writeSpecialization(os, item);
  } else if (const Number *number = value.number()) {
    os << nameOf(number->kind());
  } else {
    os << describe(value);
  }
  os << ';';
}

Value runFunction(Context &context, const Function &function,
                  Arguments arguments, Activation active) {
  const Scope &scope = context.session.scopeOf(*function.definition);
  Frame local(scope, function.enclosing, function.enclosing->module);
  context.spend(local.variables.size());
  if (scope.hasClosures())
    context.allocate(local.variables.size());
  Frame &frame =
      scope.hasClosures() ? context.heap->add(std::move(local)) : local;
  frame.emits = active.emits;
  for (auto [variable, argument] : llvm::zip(frame.variables, arguments))
    variable.value = argument.value;

  llvm::SaveAndRestore running(context.active, std::move(active));
  return Interpreter(context, frame).run(function.definition->body, &function);
}

/// Converts the arguments as the callee's declarations and rules say.
static void conformArguments(Context &context, const Function &function,
                             llvm::MutableArrayRef<Argument> arguments) {
  llvm::SaveAndRestore rules(context.active.rules, function.rules);
  for (auto [argument, annotation, parameter] :
       llvm::zip(arguments, annotationsOf(context, function),
                 function.definition->parameters)) {
    auto place = context.at(argument.range);
    if (function.role == Role::Factory && !isCompileTime(argument.value))
      context.fail(diag::undecoratedCall, function.name());
    argument.value =
        applyRules(context, conform(context, argument.value, annotation,
                                    "the parameter '" + parameter.name.text +
                                        "' of '" + function.name() + "'"));
    // A default was evaluated where the function was defined.
    forEachSSA(argument.value, [&](mlir::Value ssa) {
      if (!context.kernel().isInScope(ssa))
        context.fail(diag::staleCapture, parameter.name.text);
    });
  }
}

static Activation activate(Context &context, const Function &function,
                           Arguments arguments) {
  Activation active{function.rules, function.fastMath};
  active.emits = context.active.emits && function.role != Role::Factory;
  if (!active.emits)
    return active;
  active.callSite = context.location();
  active.copy =
      llvm::hash_combine(context.active.copy, context.here.Start.getPointer(),
                         context.here.End.getPointer());
  llvm::raw_string_ostream os(active.specialization);
  writeSpecialization(os, Value::refer(function));
  for (const Argument &argument : arguments)
    writeSpecialization(os, argument.value);
  context.spend(16 +
                (active.specialization.size() + context.causes.size()) / 16);
  for (const Context::Cause &cause : context.causes)
    if (cause.specialization == active.specialization)
      context.fail(diag::recursion, function.name());
  return active;
}

static Value callFunction(Context &context, const Function &function,
                          Arguments given) {
  if (function.role == Role::Kernel)
    context.fail(diag::callsKernel, function.name());
  context.limit(context.causes.size() + 1, maxCallDepth,
                "levels of calls (is this a recursion?)");
  ArrayRef<ast::FunctionDef::Parameter> declared =
      function.definition->parameters;
  Parameters parameters{
      function.name(),
      context.session.scopeOf(*function.definition)
          .names()
          .take_front(declared.size()),
      size_t(std::ranges::count(declared, false,
                                &ast::FunctionDef::Parameter::keywordOnly))};
  std::vector<Argument> arguments =
      arrangeWithDefaults(context, parameters, given, function.defaults);
  const Function &chosen = chooseOverload(context, function, arguments);
  conformArguments(context, chosen, arguments);

  Activation active = activate(context, function, arguments);
  auto note = [&] {
    return ("in the call of '" + function.name() + "' with " +
            describeArguments(arguments))
        .str();
  };
  Context::Because cause(context, {context.here, note, active.specialization});
  return runFunction(context, chosen, arguments, active);
}

static Value constructRecord(Context &context, const Type &record,
                             Arguments given) {
  SmallVector<StringRef> names(record.fieldNames().begin(),
                               record.fieldNames().end());
  const RecordClass *own = context.heap->classOf(record);
  std::vector<Value> fields;
  for (auto [i, argument] : llvm::enumerate(arrangeWithDefaults(
           context, {record.name(), names, names.size()}, given,
           own ? ArrayRef(own->defaults) : ArrayRef<Value>()))) {
    auto place = context.at(argument.range);
    fields.push_back(castValue(context, argument.value, record.members()[i]));
  }
  return makeTuple(context, std::move(fields), record);
}

static Value callType(Context &context, const Type &type, Arguments given) {
  if (type.isRecord())
    return constructRecord(context, type, given);
  if (type.isScalar() && isComplex(type.scalar()) && given.size() == 2) {
    std::vector<Argument> parts = arrangeWithDefaults(
        context, {nameOf(type.scalar()), {"real", "imag"}, 2}, given, {});
    for (Argument &part : parts)
      part.value = castValue(context, part.value, partOf(type.scalar()));
    return makeComplex(context, *parts[0].value.number(),
                       *parts[1].value.number());
  }
  Argument value =
      arrangeWithDefaults(context, {type.str(), {"x"}, 1}, given, {}).front();
  return castValue(context, value.value, type);
}

/// `void(float32[:])` and `float32(int32, int32)` are signatures.
static std::optional<Value> asSignature(const Value &callee,
                                        Arguments arguments) {
  const auto *hint = callee.as<Hint>();
  bool isVoid = hint && hint->meaning == Hint::Void;
  auto isType = [](const Argument &argument) {
    const auto *builtin = argument.value.as<Builtin>();
    return argument.value.type() || (builtin && builtin->asType);
  };
  if (!isVoid && !(isType({callee}) && llvm::any_of(arguments, isType)))
    return std::nullopt;
  Signature signature{isVoid ? Value::none() : callee};
  for (const Argument &argument : arguments)
    signature.parameters.push_back(argument.value);
  return Value::make(std::move(signature));
}

/// A cast or a function of numbers, applied to matrices. Nothing otherwise.
static std::optional<Value>
callOnElements(Context &context, const Value &callee, Arguments arguments) {
  const auto *builtin = callee.as<Builtin>();
  if (!(builtin ? builtin->isElementwise
                : callee.type() && callee.type()->isScalar()) ||
      llvm::none_of(arguments, [](const Argument &each) {
        return each.value.is(Value::Kind::Matrix);
      }))
    return std::nullopt;
  auto operands = llvm::map_to_vector(
      arguments, [](const Argument &each) { return each.value; });
  return mapElements(context, operands, [&](ArrayRef<Value> elements) {
    std::vector<Argument> numbers = arguments;
    for (auto [argument, element] : llvm::zip(numbers, elements))
      argument.value = element;
    return call(context, callee, numbers);
  });
}

Value call(Context &context, const Value &callee, Arguments arguments) {
  if (const auto *function = callee.as<Function>())
    return callFunction(context, *function, arguments);
  if (std::optional<Value> signature = asSignature(callee, arguments))
    return *signature;
  if (std::optional<Value> matrix = callOnElements(context, callee, arguments))
    return *matrix;
  if (const auto *builtin = callee.as<Builtin>())
    return callBuiltin(context, *builtin, arguments);
  if (const auto *bound = callee.as<Bound>()) {
    std::vector<Argument> all = bound->arguments;
    llvm::append_range(all, arguments);
    return call(context, bound->callee, all);
  }
  if (const auto *enumeration = callee.as<Enumeration>())
    return memberWithValue(
        context, *enumeration,
        arrangeWithDefaults(context, {enumeration->name, {"value"}, 1},
                            arguments, {})[0]
            .value);
  if (callee.is(Value::Kind::Tuple))
    if (std::optional<Value> method = findMember(context, callee, "__call__")) {
      auto level = context.descend();
      return call(context, *method, arguments);
    }
  if (const Type *type = callee.type())
    return callType(context, *type, arguments);
  if (const auto *unusable = callee.as<Unusable>())
    context.fail(diag::unusableCapture, textOf(context.here), unusable->reason);
  context.fail(diag::notCallable, describe(callee));
}

} // namespace kdsl::frontend
