// Turns the functions, classes and data of a Python program into values.

#include "Calls.h"
#include "Constants.h"
#include "Interpreter.h"
#include "Session.h"

#include "../Semantics/Coercion.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Numbers/Arithmetic.h"

#include "kdsl/Dialect/ScalarTypes.h"

namespace kdsl::frontend {

static const Constant *find(const HostObject::Members &members,
                            StringRef name) {
  auto found = llvm::find_if(
      members, [&](const auto &each) { return each.first == name; });
  return found == members.end() ? nullptr : &found->second;
}

/// What device code may never read need not be fit for it, so an error waits
/// until it does.
static Value toValueOrUnusable(Context &context, const Constant &constant) {
  Context trial(context.session, context.sources, *context.heap, context.call,
                context.findInLibrary);
  try {
    return toValue(trial, constant);
  } catch (const Failure &) { // NOLINT(bugprone-empty-catch)
  } catch (const Abort &) {   // NOLINT(bugprone-empty-catch)
  }
  std::vector<Diagnostic> found = trial.diagnostics.take();
  const Diagnostic &error = *llvm::find_if(found, [](const Diagnostic &each) {
    return each.severity == Severity::Error;
  });
  if (!error.line || error.file == "<argument>")
    return Value::make(Unusable{error.message});
  return Value::make(
      Unusable{llvm::formatv("{0}:{1}:{2}: {3}", error.file, error.line,
                             error.column, error.message)});
}

/// The function stands alone in a module whose globals are its captures. Its
/// annotations and defaults become the names of further globals.
static Value make(Context &context, const HostObject::Function &given) {
  Heap &heap = *context.heap;
  const ast::FunctionDef *parsed =
      context.session.parseFunction(context, given);
  if (!parsed)
    throw Failure();
  auto place = context.at(parsed->name.range);
  SmallVector<StringRef> names;
  std::vector<Value> values;
  auto addGlobal = [&](std::string name, const Constant &constant) {
    names.push_back(heap.add(std::move(name)));
    values.push_back(toValueOrUnusable(context, constant));
  };
  for (const auto &[name, constant] : given.captures)
    addGlobal(name, constant);
  auto annotationOf = [&](StringRef name,
                          const ast::Expr *written) -> const ast::Expr * {
    const Constant *constant = find(given.annotations, name);
    if (!constant)
      return nullptr;
    addGlobal(name.str() + ":", *constant);
    ast::Name &global = heap.add(ast::Name());
    global.text = names.back();
    global.range = written ? written->range : context.here;
    return &global;
  };

  ast::FunctionDef &definition = heap.add(*parsed);
  auto &parameters = heap.add(parsed->parameters.vec());
  std::vector<Value> defaults;
  for (ast::FunctionDef::Parameter &parameter : parameters) {
    parameter.annotation =
        annotationOf(parameter.name.text, parameter.annotation);
    parameter.defaultValue = nullptr;
    const Constant *fallback = find(given.defaults, parameter.name.text);
    defaults.push_back(fallback ? toValue(context, *fallback) : Value());
  }
  definition.parameters = parameters;
  definition.returnAnnotation =
      annotationOf("return", parsed->returnAnnotation);
  definition.name.text = heap.add(given.name);

  Module &module = heap.add(Module{.name = given.name, .directory = ""});
  module.globals =
      &heap.add(Frame(heap.add(Scope(names, {})), nullptr, module));
  for (auto [name, value] : llvm::zip_equal(names, values))
    module.globals->variables[*module.globals->scope.find(name)].value = value;
  return Value::refer(heap.add(Function{.definition = &definition,
                                        .enclosing = module.globals,
                                        .role = Function::Role::Lambda,
                                        .rules = Rules::Native,
                                        .defaults = std::move(defaults)}));
}

/// Each call makes a record of its arguments' types.
static Value makeGenericRecord(Context &context,
                               const HostObject::Class &given) {
  const Type &type = context.heap->add(given.type);
  Builtin construct{.name = type.name()};
  llvm::append_range(construct.parameters, type.fieldNames());
  construct.required = construct.parameters.size();
  construct.body = [&type](Context &context, Arguments a) {
    std::vector<Value> fields;
    std::vector<Type> types;
    for (const Argument &field : a) {
      const Number *number = field.value.number();
      fields.push_back(number ? settle(context, *number) : field.value);
      std::optional<Type> own = typeOf(fields.back());
      if (!own)
        failExpected(context, field, "a field",
                     "a number, an array, a tuple or a record");
      types.push_back(*own);
    }
    return makeTuple(
        context, std::move(fields),
        Type::record(type.name(),
                     {type.fieldNames().begin(), type.fieldNames().end()},
                     std::move(types)));
  };
  return Value::make(std::move(construct));
}

static Value make(Context &context, const HostObject::Class &given) {
  using Kind = HostObject::Class::Kind;
  if (given.kind == Kind::GenericRecord)
    return makeGenericRecord(context, given);
  Value made = given.type;
  RecordClass *own = nullptr;
  if (given.kind == Kind::Record) {
    own = &context.heap->addClass({checkedType(context, given.type)});
    for (const std::string &field : given.type.fieldNames()) {
      const Constant *fallback = find(given.values, field);
      own->defaults.push_back(fallback ? toValue(context, *fallback) : Value());
    }
  } else {
    std::vector<std::pair<StringRef, Argument>> members;
    for (const auto &[name, value] : given.values)
      members.emplace_back(name,
                           Argument{toValue(context, value), context.here});
    auto [enumeration, methods] = makeEnumeration(
        context, given.type.name(), members, given.kind == Kind::IntEnum);
    made = enumeration;
    own = methods;
  }
  for (const auto &[name, binding, value] : given.members)
    if (own)
      own->members[name] = {RecordClass::Member::Binding(binding),
                            toValueOrUnusable(context, value)};
  return made;
}

static Value readElement(Context &context, const Type &type,
                         const std::byte *bytes) {
  if (!type.isScalar()) {
    std::vector<Value> items;
    for (auto [i, member] : llvm::enumerate(type.members()))
      items.push_back(readElement(context, member, bytes + type.offsetOf(i)));
    return makeAggregate(context, std::move(items), type);
  }
  ScalarKind kind = type.scalar();
  if (isComplex(kind)) {
    Type part = partOf(kind);
    return makeComplex(
        context, *readElement(context, part, bytes).number(),
        *readElement(context, part, bytes + part.size()).number());
  }
  uint64_t word = 0;
  std::memcpy(&word, bytes, type.size());
  if (kind == ScalarKind::Bool)
    return Number::ofBool(word != 0);
  if (isInteger(kind))
    return Number::ofInteger(
        isSigned(kind) ? Int128(llvm::SignExtend64(word, 8 * type.size()))
                       : Int128(word),
        kind);
  llvm::APFloat value(ir::getFloatSemantics(kind),
                      llvm::APInt(8 * type.size(), word));
  return Number::ofFloat(value.convertToDouble(), kind);
}

static Value readRows(Context &context, const Type &element,
                      ArrayRef<int64_t> shape, const std::byte *&next) {
  if (shape.empty())
    return readElement(context, element,
                       std::exchange(next, next + element.size()));
  std::vector<Value> rows;
  for (int64_t i = 0; i < shape.front(); ++i)
    rows.push_back(readRows(context, element, shape.drop_front(), next));
  Value list = makeList(context, std::move(rows));
  if (element.isScalar())
    const_cast<List *>(list.as<List>())->dtype = element.scalar();
  return list;
}

static Value make(Context &context, const HostObject::Array &given) {
  context.limit(given.shape.elements(), maxSteps / 16,
                "elements in a constant array");
  if (given.element.holdsArray() ||
      given.bytes.size() != given.shape.elements() * given.element.size())
    throw Error(Error::Kind::Argument,
                "a constant array's bytes do not fit its shape");
  const std::byte *next = given.bytes.data();
  return readRows(context, given.element,
                  {given.shape.begin(), given.shape.end()}, next);
}

static Value make(Context &context, const HostObject::Namespace &given) {
  Module &module = context.heap->add(Module{given.name});
  for (const auto &[name, value] : given.members)
    module.members[name] = toValueOrUnusable(context, value);
  return Value::refer(module);
}

static Value make(Context &context, const HostObject::Import &given) {
  return Interpreter(context,
                     *context.session.importFile(context, given.file).globals)
      .evaluateText("<argument>", given.expression);
}

static Value make(Context &, const HostObject::Unusable &given) {
  return Value::make(Unusable{given.reason});
}

Value fromHost(Context &context,
               const std::shared_ptr<const HostObject> &object) {
  Session &session = context.session;
  if (auto known = session.hostObjects.find(object);
      known != session.hostObjects.end())
    return known->second;
  // Like a module, it is the same whichever kernel is the first to use it.
  llvm::SaveAndRestore ownHeap(context.heap, &session.heap);
  llvm::SaveAndRestore<KernelBuilder *> noKernel(context.kernelBuilder,
                                                 nullptr);
  llvm::SaveAndRestore<Activation> atCompileTime(context.active, {});
  auto level = context.descend();
  Value value = std::visit(
      [&](const auto &given) { return make(context, given); }, object->value);
  return session.hostObjects[object] = value;
}

} // namespace kdsl::frontend
