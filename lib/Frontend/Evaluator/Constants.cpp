#include "Constants.h"

#include "Calls.h"
#include "Interpreter.h"
#include "Session.h"

namespace kdsl::frontend {

static Value evaluate(Context &context, const Constant::Expression &source) {
  Frame *globals = &context.session.mainFrame();
  if (!source.libraryFile.empty())
    globals =
        context.session.importLibrary(context, source.libraryFile).globals;
  return Interpreter(context, *globals).evaluateText("<argument>", source.text);
}

SourceRange placeOf(const Value &callee) {
  const auto *function = callee.as<Function>();
  return function ? function->definition->name.range : SourceRange();
}

Value callWith(Context &context, const Value &callee,
               ArrayRef<Constant> constants, ArrayRef<std::string> keywords) {
  auto place = context.at(placeOf(callee));
  std::vector<Argument> arguments;
  for (const Constant &constant : constants)
    arguments.push_back({toValue(context, constant), context.here});
  for (auto [argument, keyword] :
       llvm::zip(llvm::reverse(arguments), llvm::reverse(keywords)))
    argument.keyword = keyword;
  return call(context, callee, arguments);
}

Value toValue(Context &context, const Constant &constant) {
  return std::visit(
      llvm::makeVisitor(
          [](bool value) -> Value { return Number::ofBool(value); },
          [](int64_t value) -> Value { return Number::literal(value); },
          [](uint64_t value) -> Value { return Number::literal(value); },
          [](double value) -> Value { return Number::floatLiteral(value); },
          [](const std::string &text) { return Value::string(text); },
          [](const Type &type) -> Value { return type; },
          [&](const Constant::Tuple &constants) {
            std::vector<Value> items;
            for (const Constant &item : constants)
              items.push_back(toValue(context, item));
            return makeTuple(context, std::move(items));
          },
          [&](const Constant::Expression &expression) {
            return evaluate(context, expression);
          },
          [&](const std::shared_ptr<const HostObject> &object) {
            return fromHost(context, object);
          },
          [&](const Constant::Call &call) {
            return callWith(context, toValue(context, call.items.front()),
                            ArrayRef(call.items).drop_front(), call.keywords);
          }),
      constant.value());
}

} // namespace kdsl::frontend
