// Runs a plan: binds its placeholders to memory, and queues its steps.

#include "PlanState.h"
#include "Planning.h"

using namespace kdsl;

Operand Operand::tuple(std::vector<Operand> members) {
  std::vector<Type> types;
  for (const Operand &member : members)
    types.push_back(member.type());
  Operand result(Type::tuple(std::move(types)));
  result.members = std::move(members);
  return result;
}

Operand Operand::tuple(const Shape &values) {
  return tuple(std::vector<Operand>(values.begin(), values.end()));
}

Argument
Operand::map(const std::function<Argument(const Operand &)> &bind) const {
  if (scalar || view)
    return bind(*this);
  std::vector<Argument> arguments;
  for (const Operand &member : members)
    arguments.push_back(member.map(bind));
  return Argument::tuple(std::move(arguments));
}

size_t Plan::State::find(const Buffer &placeholder) const {
  for (size_t i = 0; i < variables.size(); ++i)
    if (variables[i].array.buffer().hasSameOrigin(placeholder))
      return i;
  rt::refuse("a placeholder belongs to another plan");
}

void Plan::State::prepare(size_t first) const {
  for (const Step &step : std::span(steps).subspan(first))
    if (const auto *launch = std::get_if<Launch>(&step))
      launch->kernel.prepare({launch->grid, launch->block, device},
                             launch->examples);
}

static bool isLaidOutLike(const AnyArray &array, const AnyArray &model) {
  if (!array.element().hasSameStructure(model.element()) ||
      array.shape() != model.shape())
    return false;
  for (unsigned axis = 0; array.size() && axis < array.rank(); ++axis)
    if (array.shape()[axis] > 1 &&
        array.strides()[axis] != model.strides()[axis])
      return false;
  return true;
}

static std::string describe(const AnyArray &array) {
  return rt::concat(array.element().str(), " of shape ", array.shape().str(),
                    " and strides ", array.strides().str());
}

/// The values of a plan's variables in one run.
class Plan::State::Bindings {
public:
  /// Refuses whatever would make a later step fail.
  Bindings(const State &plan, const std::vector<Operand> &arguments);

  Buffer bind(const Buffer &buffer) const;
  Argument bind(const Operand &leaf) const;

private:
  Argument acceptScalar(const Variable &parameter, const Operand &given) const;
  Buffer acceptArray(const Variable &parameter, const Operand &given) const;

  const State &plan;
  /// By variable: a scalar, or the memory for the whole placeholder.
  std::vector<std::variant<Buffer, Argument>> values;
};

Plan::State::Bindings::Bindings(const State &plan,
                                const std::vector<Operand> &arguments)
    : plan(plan) {
  size_t count = std::ranges::count_if(
      plan.variables, [](const Variable &each) { return !each.memory; });
  if (arguments.size() != count)
    rt::refuse("the plan takes ", count,
               count == 1 ? " argument" : " arguments", ", not ",
               arguments.size());
  auto next = arguments.begin();
  for (const Variable &variable : plan.variables) {
    if (variable.memory)
      values.emplace_back(*variable.memory);
    else if (variable.isScalar)
      values.emplace_back(acceptScalar(variable, *next++));
    else
      values.emplace_back(acceptArray(variable, *next++));
  }
}

template <typename... Parts>
[[noreturn]] static void refuseArgument(const std::string &name,
                                        const Parts &...parts) {
  rt::refuse("argument '", name, "' of the plan ", parts...);
}

Argument Plan::State::Bindings::acceptScalar(const Variable &parameter,
                                             const Operand &given) const {
  const Type &type = parameter.array.element();
  if (!given.scalar || given.view)
    refuseArgument(parameter.name, "must be a value of ", type.str(), ", not ",
                   given.scalar ? "a placeholder" : given.type().str());
  try {
    return given.scalar->convertTo(type.scalar());
  } catch (const Error &error) {
    refuseArgument(parameter.name, "is wrong: ", error.what());
  }
}

Buffer Plan::State::Bindings::acceptArray(const Variable &parameter,
                                          const Operand &given) const {
  const AnyArray &model = parameter.array;
  bool isArray = given.type().isArray();
  if (!isArray || !isLaidOutLike(*given.view, model))
    refuseArgument(parameter.name, "must be ", describe(model), ", not ",
                   isArray ? describe(*given.view) : given.type().str());
  const Buffer &buffer = given.view->buffer();
  if (buffer.isPlaceholder())
    refuseArgument(parameter.name, "is a placeholder, which has no memory");
  if (buffer.device() != plan.device)
    refuseArgument(parameter.name, "is on ", buffer.device().info().id,
                   ", but the plan is for ", plan.device.info().id);
  return buffer.slice(given.view->address() - buffer.address() -
                          model.address(),
                      model.buffer().size());
}

Buffer Plan::State::Bindings::bind(const Buffer &buffer) const {
  if (!buffer.isPlaceholder())
    return buffer;
  return std::get<Buffer>(values[plan.find(buffer)])
      .slice(buffer.address(), buffer.size());
}

Argument Plan::State::Bindings::bind(const Operand &leaf) const {
  if (!leaf.view)
    return *leaf.scalar;
  const AnyArray &view = *leaf.view;
  if (leaf.scalar)
    return std::get<Argument>(values[plan.find(view.buffer())]);
  return AnyArray(bind(view.buffer()), view.element(), view.shape(),
                  view.strides(), view.offset());
}

void Plan::run(const std::vector<Operand> &arguments,
               const OptionalStream &stream) const {
  State::Bindings bindings(*state, arguments);
  Stream queue = stream.value_or(state->device);
  if (queue.device() != state->device)
    rt::refuse("the stream is on ", queue.device().info().id,
               ", but the plan is for ", state->device.info().id);
  for (const State::Step &step : state->steps) {
    const auto *launch = std::get_if<State::Launch>(&step);
    if (!launch) {
      bindings.bind(std::get<Buffer>(step)).fill(0, queue);
      continue;
    }
    std::vector<Argument> bound;
    for (const Operand &operand : launch->operands)
      bound.push_back(operand.map(
          [&](const Operand &leaf) { return bindings.bind(leaf); }));
    launch->kernel.launch({launch->grid, launch->block, queue}, bound);
  }
}

size_t Plan::temporaryBytes() const { return state->temporaryBytes; }

std::vector<Plan::Specialization> Plan::kernels() const {
  std::vector<Specialization> result;
  for (const State::Step &step : state->steps)
    if (const auto *launch = std::get_if<State::Launch>(&step))
      result.push_back(
          {launch->kernel, launch->kernel.typesFor(launch->examples)});
  return result;
}
