#include "Kernel.h"

#include "Calls.h"

#include "../Semantics/Arrays.h"
#include "../Semantics/Coercion.h"
#include "../Semantics/Numbers/Arithmetic.h"

#include "kdsl/Dialect/Attributes.h"

namespace kdsl::frontend {

namespace {
/// Turns each parameter into its run of the kernel ABI.
class ParameterList {
public:
  ParameterList(Context &context, mlir::func::FuncOp function)
      : context(context), function(function) {}

  Value add(const Type &type, const std::string &name);
  /// Gives the function the type and attributes of what was added.
  void finish();

private:
  mlir::Value addArgument(mlir::Type type);
  Number addNumber(ScalarKind kind);
  Value addArray(const Type &type, const std::string &name);

  Context &context;
  mlir::func::FuncOp function;
  SmallVector<std::pair<unsigned, std::string>> arrayNames;
};
} // namespace

mlir::Value ParameterList::addArgument(mlir::Type type) {
  return function.front().addArgument(type, context.location());
}

Number ParameterList::addNumber(ScalarKind kind) {
  if (kind == ScalarKind::Bool)
    return truth(context, addNumber(ScalarKind::UInt8));
  mlir::Type type = irType(context, kind);
  mlir::Value real = addArgument(type);
  return Number::computed(kind, real,
                          isComplex(kind) ? addArgument(type) : nullptr);
}

Value ParameterList::addArray(const Type &type, const std::string &name) {
  expectElementType(context, {type.element(), context.here},
                    "an array's element");
  context.limit(type.rank(), maxArrayRank, "axes");
  arrayNames.emplace_back(function.front().getNumArguments(), name);
  mlir::Value base = addArgument(
      ir::PointerType::get(function.getContext(), ir::Space::Global));
  SmallVector<Number> shape, strides;
  for (unsigned axis = 0; axis < type.rank(); ++axis)
    shape.push_back(addNumber(ScalarKind::Int64));
  if (type.layout() == Layout::Strided)
    for (unsigned axis = 0; axis < type.rank(); ++axis)
      strides.push_back(addNumber(ScalarKind::Int64));
  return makeArray(context, type, base, shape, strides, name);
}

Value ParameterList::add(const Type &type, const std::string &name) {
  if (type.isScalar())
    return addNumber(type.scalar());
  if (type.isArray())
    return addArray(type, name);
  if (type.isNone())
    return Value::none();
  std::vector<Value> items;
  for (auto [i, member] : llvm::enumerate(type.members()))
    items.push_back(add(member, type.isRecord()
                                    ? name + "." + type.fieldNames()[i]
                                    : name + "[" + std::to_string(i) + "]"));
  return makeAggregate(context, std::move(items), type);
}

void ParameterList::finish() {
  mlir::Builder builder(function);
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), {}));
  for (const auto &[index, name] : arrayNames)
    function.setArgAttr(index, ir::arrayNameName, builder.getStringAttr(name));
}

static mlir::OwningOpRef<mlir::ModuleOp>
emitWithWaveSize(Context &context, mlir::MLIRContext &irContext,
                 const Function &kernel, StringRef symbol, ArrayRef<Type> types,
                 unsigned declaredWaveSize) {
  unsigned waveSize =
      declaredWaveSize ? declaredWaveSize : context.chip->waveSize;
  const ast::FunctionDef &definition = *kernel.definition;
  auto place = context.at(definition.name.range);
  SourcePosition position = context.sources.positionOf(context.here.Start);
  mlir::Location location = mlir::FileLineColLoc::get(
      &irContext, position.file, position.line, position.column);

  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(location);
  auto builder = mlir::OpBuilder::atBlockEnd(module->getBody());
  auto function = mlir::func::FuncOp::create(builder, location, symbol,
                                             builder.getFunctionType({}, {}));
  function->setAttr(ir::waveSizeName, builder.getI32IntegerAttr(waveSize));
  if (kernel.maxGroupSize)
    function->setAttr(ir::maxGroupSizeName,
                      builder.getI32IntegerAttr(kernel.maxGroupSize));
  if (kernel.groupSize)
    function->setAttr(ir::groupSizeName,
                      builder.getI32IntegerAttr(kernel.groupSize));
  function.addEntryBlock();

  KernelBuilder kernelBuilder(function, waveSize, declaredWaveSize != 0);
  llvm::SaveAndRestore building(context.kernelBuilder, &kernelBuilder);
  llvm::SaveAndRestore active(
      context.active,
      Activation{kernel.rules, kernel.fastMath, /*emits=*/true});

  ParameterList parameters(context, function);
  std::vector<Argument> arguments;
  bool isGeneric = false;
  for (auto [parameter, type, annotation] : llvm::zip(
           definition.parameters, types, annotationsOf(context, kernel))) {
    auto parameterPlace = context.at(parameter.name.range);
    if (annotation.type && *annotation.type != type)
      context.fail(diag::typeMismatch,
                   "the parameter '" + parameter.name.text.str() + "'",
                   annotation.type->str(), type.str());
    isGeneric |= !annotation.type;
    // The declared type is equal, but also says which class a record has.
    arguments.push_back({parameters.add(annotation.type.value_or(type),
                                        parameter.name.text.str())});
  }
  parameters.finish();

  auto note = [&] {
    return ("in the kernel '" + symbol + "' with " +
            describeArguments(arguments))
        .str();
  };
  std::optional<Context::Because> cause;
  if (isGeneric)
    cause.emplace(context, Context::Cause{context.here, note});
  runFunction(context, kernel, arguments, context.active);
  kernelBuilder.finish();
  return module;
}

mlir::OwningOpRef<mlir::ModuleOp>
emitKernel(Context &context, mlir::MLIRContext &irContext,
           const Function &kernel, StringRef symbol, ArrayRef<Type> types,
           const Chip &chip) {
  context.chip = chip;
  irContext.loadDialect<ir::KdslDialect>();
  try {
    return emitWithWaveSize(context, irContext, kernel, symbol, types,
                            kernel.waveSize);
  } catch (const NeedsWaveSize &needed) {
    context.diagnostics.truncate(0);
    return emitWithWaveSize(context, irContext, kernel, symbol, types,
                            needed.lanes);
  }
}

Type inferResult(Context &context, mlir::MLIRContext &irContext,
                 const Value &callee, ArrayRef<Type> types) {
  irContext.loadDialect<ir::KdslDialect>();
  mlir::Builder builder(&irContext);
  mlir::OwningOpRef<mlir::func::FuncOp> function = mlir::func::FuncOp::create(
      builder.getUnknownLoc(), "caller", builder.getFunctionType({}, {}));
  function->addEntryBlock();
  context.chip = Chip::find("cpu");
  // Every wave operation is legal with 64 lanes.
  KernelBuilder kernelBuilder(*function, 64, /*isWaveSizeDeclared=*/true);
  llvm::SaveAndRestore building(context.kernelBuilder, &kernelBuilder);
  llvm::SaveAndRestore active(
      context.active,
      Activation{Rules::Native, /*fastMath=*/false, /*emits=*/true});

  ParameterList parameters(context, *function);
  std::vector<Argument> arguments;
  for (const Type &type : types)
    arguments.push_back({parameters.add(type, "argument"), context.here});
  Value result = call(context, callee, arguments);
  std::optional<Type> type = typeOf(result);
  if (!type)
    failExpected(context, {result, context.here}, "the result",
                 "a number, a tuple or a record");
  return *type;
}

} // namespace kdsl::frontend
