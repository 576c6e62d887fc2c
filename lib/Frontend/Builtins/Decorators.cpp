// `@kdsl.kernel`, `@kdsl.device` and `@hsa.jit`.

#include "Define.h"

#include "kdsl/Dialect/Attributes.h"

namespace kdsl::frontend {

using Role = Function::Role;

/// A decorator's parameters are the function, a signature, `fastmath`, and
/// options of its own, which `configure` applies.
static void
defineDecorator(Module &module, StringRef name, StringRef parameters,
                void (*configure)(Context &, Function &, Arguments options)) {
  Builtin &self = define(module, name, parameters, nullptr);
  self.body = [&self, configure](Context &context, Arguments a) {
    const auto *plain = a[0].value.as<Function>();
    if (!plain) {
      // Called with options, of which only a signature is positional.
      Bound decorator{Value::refer(self)};
      for (auto [i, option] : llvm::enumerate(a))
        if (option)
          decorator.arguments.push_back(
              {option.value, option.range, self.parameters[i ? i : 1]});
      return Value::make(std::move(decorator));
    }
    if (plain->role == Role::Device || plain->role == Role::Kernel)
      context.fail(diag::decoratedTwice, plain->name());

    context.allocate(4);
    Function &function = context.heap->add(*plain);
    function.annotations.clear();
    function.signature = a[1];
    function.fastMath = expectConstantBool(context, a[2], "'fastmath'");
    function.rules = Rules::Native;
    configure(context, function, a.drop_front(3));
    if (function.role == Role::Kernel)
      for (const auto &parameter : function.definition->parameters)
        if (parameter.defaultValue)
          context.failAt(parameter.defaultValue->range, diag::kernelDefault);
    return Value::refer(function);
  };
}

/// 0 if the option is left out. `wanted` says what `accepts` does.
static unsigned expectSize(Context &context, const Argument &size,
                           StringRef what, StringRef wanted,
                           bool (*accepts)(Int128)) {
  if (!size || size.value.is(Value::Kind::None))
    return 0;
  Int128 value = expectConstantInteger(context, size, what);
  if (!accepts(value))
    context.failAt(size.range, diag::expected, what, wanted,
                   toString(*size.value.number()));
  return value;
}

static void makeKernel(Context &context, Function &function,
                       Arguments options) {
  function.role = Role::Kernel;
  function.waveSize =
      expectSize(context, options[0], "'wave_size'", "32 or 64",
                 [](Int128 size) { return size == 32 || size == 64; });
  auto isGroupSize = [](Int128 size) {
    return size >= 1 && size <= ir::maxItemsPerGroup;
  };
  function.maxGroupSize = expectSize(context, options[1], "'max_group_size'",
                                     "from 1 to 1024", isGroupSize);
  function.groupSize = expectSize(context, options[2], "'group_size'",
                                  "from 1 to 1024", isGroupSize);
  if (function.maxGroupSize && function.groupSize > function.maxGroupSize)
    context.failAt(options[2].range, diag::expected, "'group_size'",
                   "at most 'max_group_size'", function.groupSize);
  if (function.groupSize)
    function.maxGroupSize = function.groupSize;
}

template <Rules Which>
static void makeJitted(Context &context, Function &function,
                       Arguments options) {
  bool isDevice = expectConstantBool(context, options[0], "'device'");
  function.role = isDevice ? Role::Device : Role::Kernel;
  function.rules = Which;
}

void defineDecorators(Module &operations) {
  defineDecorator(operations, "kernel",
                  "function?, signature?, fastmath?, wave_size?, "
                  "max_group_size?, group_size?",
                  makeKernel);
  defineDecorator(operations, "device", "function?, signature?, fastmath?",
                  [](Context &, Function &function, Arguments) {
                    function.role = Role::Device;
                  });
  defineDecorator(operations, "jit",
                  "function?, signature?, fastmath?, device?",
                  makeJitted<Rules::Numba>);
}

/// The options after `device` change no result.
void defineCudaJit(Module &cuda) {
  defineDecorator(
      cuda, "jit",
      "function?, signature?, fastmath?, device?, boundscheck?, cache?, "
      "debug?, forceinline?, inline?, launch_bounds?, lineinfo?, "
      "max_registers?, opt?",
      makeJitted<Rules::Cuda>);
}

} // namespace kdsl::frontend
