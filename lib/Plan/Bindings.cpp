#include "Bindings.h"

#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;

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

Plan::State::Bindings::Bindings(const State &plan,
                                const std::vector<Operand> &arguments,
                                const Buffer &temporaries)
    : plan(plan) {
  size_t count = std::ranges::count_if(
      plan.variables, [](const Variable &each) { return !each.name.empty(); });
  if (arguments.size() != count)
    rt::refuse("the plan takes ", count,
               count == 1 ? " argument" : " arguments", ", not ",
               arguments.size());
  auto next = arguments.begin();
  values.reserve(plan.variables.size());
  for (const Variable &variable : plan.variables) {
    if (variable.name.empty())
      values.emplace_back(temporaries.slice(variable.offset, variable.bytes));
    else if (variable.isScalar)
      values.emplace_back(acceptScalar(variable, *next++));
    else
      values.emplace_back(acceptArray(variable, *next++));
  }
  auto addressOf = [&](const AnyArray &array) -> int64_t {
    const Buffer &buffer = array.buffer();
    if (!buffer.isPlaceholder())
      return array.address();
    size_t variable = plan.find(buffer);
    return array.address() - plan.variables[variable].origin() +
           std::get<Buffer>(values[variable]).address();
  };
  for (const auto &[first, second, check, passed] : plan.placements)
    if (int64_t distance = addressOf(second) - addressOf(first);
        distance != *passed) {
      check(distance);
      *passed = distance;
    }
}

template <typename... Parts>
[[noreturn]] static void refuseArgument(const std::string &name,
                                        const Parts &...parts) {
  rt::refuse("argument '", name, "' of the plan ", parts...);
}

detail::Slot Plan::State::Bindings::acceptScalar(const Variable &parameter,
                                                 const Operand &given) const {
  const Type &type = parameter.array.element();
  if (!given.scalar || given.view)
    refuseArgument(parameter.name, "must be a value of ", type.str(), ", not ",
                   given.scalar ? "a placeholder" : given.type().str());
  try {
    Argument value = given.scalar->convertTo(type.scalar());
    return Argument::flatten({&value, 1}).front();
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
                          (model.address() - parameter.origin()),
                      model.buffer().size());
}

Buffer Plan::State::Bindings::partOf(size_t variable,
                                     const Buffer &placeholder) const {
  return std::get<Buffer>(values[variable])
      .slice(placeholder.address() - plan.variables[variable].origin(),
             placeholder.size());
}

Buffer Plan::State::Bindings::bind(const Buffer &buffer) const {
  return buffer.isPlaceholder() ? partOf(plan.find(buffer), buffer) : buffer;
}

std::span<const detail::Slot>
Plan::State::Bindings::bind(const Launch &launch) {
  slots.assign(launch.slots.begin(), launch.slots.end());
  arrays.clear();
  // The slots will point into it.
  arrays.reserve(launch.holes.size());
  for (auto [place, variable] : launch.holes) {
    detail::Slot &slot = slots[place];
    if (plan.variables[variable].isScalar) {
      slot = std::get<detail::Slot>(values[variable]);
      continue;
    }
    const AnyArray &view = *slot.array;
    slot.array =
        &arrays.emplace_back(partOf(variable, view.buffer()), view.element(),
                             view.shape(), view.strides(), view.offset());
  }
  return slots;
}
