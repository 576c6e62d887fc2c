// Puts the built-in modules together. They never change afterwards, so all
// programs and threads share them.

#include "Define.h"

#include "kdsl/Dialect/Library.h"

namespace kdsl::frontend {

/// Adds `object` as a member, and gives it back to be filled in.
template <typename T>
static T &addMember(Module &module, StringRef name, T object) {
  Value &member = module.members[name] = Value::make(std::move(object));
  return const_cast<T &>(*member.as<T>());
}

Builtin &define(Module &module, StringRef name, StringRef parameters,
                Builtin::Body body) {
  Builtin builtin{.name = name, .body = std::move(body)};
  builtin.variadic = parameters.consume_front("*");
  parameters.split(builtin.parameters, ',', -1, /*KeepEmpty=*/false);
  for (StringRef &parameter : builtin.parameters) {
    parameter = parameter.trim();
    builtin.required += !parameter.consume_back("?");
  }
  return addMember(module, name, std::move(builtin));
}

Module &defineModule(Module &parent, StringRef name) {
  std::string prefix = parent.name.empty() ? "" : parent.name + ".";
  return addMember(parent, name, Module{prefix + name.str()});
}

unsigned expectChoice(Context &context, const Argument &argument,
                      StringRef what, ArrayRef<StringRef> choices) {
  if (const auto *string = argument.value.as<String>())
    if (const auto *found = llvm::find(choices, string->text);
        found != choices.end())
      return found - choices.begin();
  failExpected(context, argument, what,
               "'" + llvm::join(choices.drop_back(), "', '") + "' or '" +
                   choices.back().str() + "'");
}

static void defineTypes(Module &module) {
  for (const ScalarTraits &type : scalarTypes)
    module.members[type.name] = Type(type.kind);
  for (StringRef alias : {"boolean", "intp", "uintp"})
    module.members[alias] = Type(*scalarKindNamed(alias));
}

/// With the other names that NumPy and Numba have for them.
static void defineNumbaTypes(Module &module) {
  using enum ScalarKind;
  static constexpr std::pair<const char *, ScalarKind> aliases[] = {
      {"bool_", Bool},     {"intc", Int32},      {"uintc", UInt32},
      {"int_", Int64},     {"double", Float64},  {"b1", Bool},
      {"i1", Int8},        {"i2", Int16},        {"i4", Int32},
      {"i8", Int64},       {"u1", UInt8},        {"u2", UInt16},
      {"u4", UInt32},      {"u8", UInt64},       {"f4", Float32},
      {"f8", Float64},     {"c8", Complex64},    {"c16", Complex128},
      {"f2", Float16},     {"single", Float32},  {"uint", UInt64},
      {"longlong", Int64}, {"ulonglong", UInt64}};
  defineTypes(module);
  for (auto [name, kind] : aliases)
    module.members[name] = Type(kind);
  module.members["void"] = Value::make(Hint{Hint::Void});
}

static void defineTyping(Module &typing) {
  for (StringRef name : {"Any", "Callable", "Optional", "Type", "Union"})
    typing.members[name] = Value::make(Hint{Hint::Any});
  typing.members["Final"] = Value::make(Hint{Hint::Final});
  typing.members["NamedTuple"] = Value::make(Hint{Hint::NamedTuple});
  typing.members["Tuple"] = Value::make(Hint{Hint::Tuple});
  define(typing, "TypeVar", "*",
         [](Context &, Arguments) { return Value::make(Hint{Hint::Any}); });
}

namespace {
struct BuiltinTables {
  BuiltinTables();

  Module python{"builtins"}, operations{"kdsl"}, modules, matrixMethods;
};
} // namespace

BuiltinTables::BuiltinTables() {
  Module &kdsl = defineModule(modules, "kdsl");
  kdsl.directory = libraryFolder;
  Module &numba = defineModule(modules, "numba");
  Module &hsa = defineModule(numba, "hsa");
  numba.members["roc"] = kdsl.members["roc"] = Value::refer(hsa);

  defineTypes(kdsl);
  defineNumbaTypes(numba);
  defineNumbaTypes(defineModule(numba, "types"));
  Module &numpy = defineModule(modules, "numpy");
  defineNumbaTypes(numpy);
  defineNumPy(numpy);
  numpy.library = "builtin.ufuncs";
  defineModule(modules, "operator").library = "builtin.operators";
  defineTyping(defineModule(modules, "typing"));
  Module &math = defineModule(modules, "math");
  defineMath(math, defineModule(modules, "cmath"), operations);
  defineNumberFunctions(python);
  defineBitFunctions(operations);
  // All the functions so far take numbers alone.
  for (Module *module : {&math, &python, &operations})
    for (const Value &member : llvm::make_second_range(module->members))
      if (const auto *function = member.as<Builtin>())
        const_cast<Builtin *>(function)->isElementwise = true;

  defineSequenceFunctions(python, operations);
  defineClasses(python, defineModule(modules, "enum"));
  definePrint(python);
  defineAssembly(operations);
  defineChip(operations);
  defineDecorators(operations);
  defineWorkItems(operations);
  defineWaves(operations);
  defineMemory(operations);
  defineMatrices(operations, matrixMethods);
  defineMatrixMemory(operations, matrixMethods);

  define(operations, "typeof", "value", [](Context &context, Arguments a) {
    std::optional<Type> type = typeOf(a[0].value);
    if (!type)
      failExpected(context, a[0], "the argument",
                   "a number, an array, a tuple or a record");
    return Value(checkedType(context, *type));
  });
  python.members["type"] = operations.members["typeof"];
  defineSpellings(operations, {&kdsl, &hsa});
  Module &cuda = defineModule(numba, "cuda");
  defineCuda(cuda, operations);
  kdsl.members["cuda"] = Value::refer(cuda);
}

static const BuiltinTables &tables() {
  static const BuiltinTables instance;
  return instance;
}

const Module &pythonBuiltins() { return tables().python; }
const Module &builtinModules() { return tables().modules; }
const Module &matrixMethods() { return tables().matrixMethods; }

const Module &signatureNames() {
  const Module &numba = *builtinModules().members.at("numba").as<Module>();
  return *numba.members.at("types").as<Module>();
}

} // namespace kdsl::frontend
