// Records a plan's steps, and finds room for its temporaries.

#include "PlanState.h"
#include "Replays.h"
#include "SharedModule.h"
#include "TuningState.h"
#include "kdsl/Plan/Internal/Planning.h"
#include "kdsl/Runtime/ABI/Reach.h"

using namespace kdsl;

/// Enough for the widest access, and for a cache line of any device.
static constexpr int64_t temporaryAlignment = 256;

PlanBuilder::PlanBuilder(const Device &device, Limits limits, Choices choices)
    : state(std::make_unique<Plan::State>(device)),
      tuningState(
          std::make_shared<planning::TuningState>(device, std::move(choices))),
      effectiveLimits(limits) {
  if (limits.groupSize < 1 || limits.groups < 1 || limits.sharedBytes < 0)
    rt::refuse("a plan's limits must allow a group of one item");
  const DeviceInfo &info = device.info();
  auto lower = [](int64_t &limit, uint64_t most) {
    limit = int64_t(std::min<uint64_t>(limit, most));
  };
  lower(effectiveLimits.groupSize, info.maxItemsPerGroup);
  lower(effectiveLimits.sharedBytes, info.sharedBytesPerGroup);
  lower(effectiveLimits.groups, std::min<uint64_t>(info.maxGrid[0], INT32_MAX));
  lower(effectiveLimits.groups,
        info.maxItemsPerDimension / effectiveLimits.groupSize);
}

PlanBuilder::PlanBuilder(PlanBuilder &&) noexcept = default;
PlanBuilder::~PlanBuilder() = default;

const Device &PlanBuilder::device() const { return state->device; }

static AnyArray placeholder(const Device &device, const Type &element,
                            Shape shape) {
  return {device.placeholder(AnyArray::bytesFor(element, shape)), element,
          shape};
}

AnyArray PlanBuilder::parameter(std::string name, const AnyArray &like) {
  if (name.empty())
    rt::refuse("a plan's parameter needs a name");
  auto [below, length] = *rt::reachOf(like.shape(), like.strides());
  size_t bytes = length * like.element().size();
  size_t misalignment = (like.address() - below * like.element().size()) % 16;
  AnyArray array(
      device().placeholder(misalignment + bytes).slice(misalignment, bytes),
      like.element(), like.shape(), like.strides(), below);
  state->variables.push_back({std::move(name), array});
  return array;
}

AnyArray PlanBuilder::parameter(std::string name, const Type &element,
                                Shape shape) {
  return parameter(std::move(name), placeholder(device(), element, shape));
}

Operand PlanBuilder::scalar(std::string name, ScalarKind kind) {
  Operand result =
      visitScalarKind(kind, [](auto zero) { return Operand(zero); });
  result.view = parameter(std::move(name), kind, {});
  state->variables.back().isScalar = true;
  return result;
}

AnyArray PlanBuilder::temporary(const Type &element, Shape shape) {
  state->variables.push_back({"", placeholder(device(), element, shape)});
  return state->variables.back().array;
}

/// Notes that the next step uses `buffer`. Gives its variable, if it has one.
static std::optional<size_t> use(auto &plan, const Buffer &buffer) {
  if (buffer.device() != plan.device)
    rt::refuse("an array is on ", buffer.device().info().id,
               ", but the plan is for ", plan.device.info().id);
  if (!buffer.isPlaceholder()) {
    if (std::ranges::none_of(plan.constants, [&](const Buffer &known) {
          return known.hasSameOrigin(buffer);
        }))
      plan.constants.push_back(buffer);
    return std::nullopt;
  }
  size_t position = plan.find(buffer);
  auto &variable = plan.variables[position];
  variable.begin = std::min(variable.begin, plan.steps.size());
  variable.end = plan.steps.size() + 1;
  return position;
}

static bool isEmpty(const Dim3 &grid, const Dim3 &block) {
  return std::ranges::count(grid.sizes, 0) ||
         std::ranges::count(block.sizes, 0);
}

void PlanBuilder::launch(const Symbol &kernel, Dim3 grid, Dim3 block,
                         std::vector<Operand> arguments, uint64_t sharedBytes) {
  if (!isEmpty(grid, block))
    launch(kernel.kernel(), grid, block, std::move(arguments), sharedBytes);
}

void PlanBuilder::launch(const Kernel &kernel, Dim3 grid, Dim3 block,
                         std::vector<Operand> arguments, uint64_t sharedBytes) {
  if (isEmpty(grid, block))
    return;
  std::vector<Argument> examples;
  // For each scalar and array in turn, the variable that it stands for.
  std::vector<std::optional<size_t>> variables;
  for (const Operand &operand : arguments)
    examples.push_back(operand.map([&](const Operand &leaf) {
      variables.push_back(leaf.view ? use(*state, leaf.view->buffer())
                                    : std::nullopt);
      return leaf.scalar ? *leaf.scalar : *leaf.view;
    }));
  std::vector<Type> types;
  std::ranges::transform(arguments, std::back_inserter(types), &Operand::type);
  planning::SharedModule::get().countUse(kernel, types);

  std::vector<Plan::State::Hole> holes;
  std::vector<detail::Slot> slots = Argument::flatten(examples);
  for (size_t slot = 0, leaf = 0; slot < slots.size(); ++slot)
    if (slots[slot].kind == Type::Kind::Scalar ||
        slots[slot].kind == Type::Kind::Array)
      if (std::optional<size_t> variable = variables[leaf++])
        holes.push_back({slot, *variable});
  state->steps.emplace_back(Plan::State::Launch{
      kernel, grid, block, sharedBytes, std::move(examples), std::move(holes)});
}

void PlanBuilder::clear(const AnyArray &array) {
  if (array.layout() == Layout::Strided)
    rt::refuse("a plan can clear only a contiguous array");
  const Buffer &buffer = array.buffer();
  use(*state, buffer);
  if (array.size())
    state->steps.emplace_back(
        buffer.slice(array.address() - buffer.address(),
                     AnyArray::bytesFor(array.element(), array.shape())));
}

void PlanBuilder::checkPlacement(const AnyArray &first, const AnyArray &second,
                                 std::function<void(int64_t)> check) {
  const Buffer &a = first.buffer(), &b = second.buffer();
  auto isTemporary = [&](const Buffer &buffer) {
    return buffer.isPlaceholder() &&
           state->variables[state->find(buffer)].name.empty();
  };
  if (a.device() != b.device())
    return;
  if (a.hasSameOrigin(b) || (!a.isPlaceholder() && !b.isPlaceholder()))
    check(int64_t(second.address() - first.address()));
  else if (!isTemporary(a) && !isTemporary(b))
    state->placements.push_back({first, second, std::move(check)});
}

static void truncate(auto &list, size_t size) {
  list.erase(list.begin() + size, list.end());
}

void PlanBuilder::addTuned(const std::function<void()> &addSteps) {
  planning::TuningState &tuning = *tuningState;
  size_t steps = state->steps.size(), variables = state->variables.size(),
         asked = tuning.asked.size(), storedAnswers = tuning.storedAnswers;
  try {
    addSteps();
    if (tuning.storedAnswers != storedAnswers)
      state->prepare(steps);
    return;
  } catch (const Error &) {
    if (tuning.storedAnswers == storedAnswers)
      throw;
  }
  // Older temporaries may now seem to be in use for longer, which is safe.
  truncate(state->steps, steps);
  truncate(state->variables, variables);
  truncate(tuning.asked, asked);
  tuning.storedAnswers = storedAnswers;
  tuning.usesStored = false;
  auto resume = [](planning::TuningState *tuning) {
    tuning->usesStored = true;
  };
  std::unique_ptr<planning::TuningState, decltype(resume)> pause(&tuning);
  addSteps();
}

namespace {
/// A temporary's part of the plan's memory.
struct Room {
  size_t variable, offset, bytes;
};
} // namespace

/// Gives each temporary the first gap among those that are in use with it. The
/// rooms are in order of their offsets.
static std::vector<Room> arrange(const auto &variables) {
  std::vector<Room> rooms;
  for (size_t i = 0; i < variables.size(); ++i) {
    const auto &own = variables[i];
    if (!own.name.empty())
      continue;
    Room room = {i, 0, own.end ? own.array.buffer().size() : 0};
    for (const auto &[variable, offset, bytes] : rooms) {
      const auto &other = variables[variable];
      size_t next = planning::ceilDiv(offset + bytes, temporaryAlignment) *
                    temporaryAlignment;
      if (own.begin < other.end && other.begin < own.end &&
          offset < room.offset + room.bytes)
        room.offset = std::max(room.offset, next);
    }
    if (room.offset + room.bytes > INT64_MAX - temporaryAlignment)
      rt::fail(Error::Kind::OutOfMemory,
               "the plan's temporaries are too large");
    rooms.insert(
        std::ranges::upper_bound(rooms, room.offset, {}, &Room::offset), room);
  }
  return rooms;
}

size_t PlanBuilder::temporaryBytes() const {
  size_t end = 0;
  for (const Room &room : arrange(state->variables))
    end = std::max(end, room.offset + room.bytes);
  return end;
}

std::shared_ptr<Plan::State> PlanBuilder::finish() const {
  // Fewer steps are as quick to queue as a graph.
  constexpr size_t stepsForGraph = 3;
  auto plan = std::make_shared<Plan::State>(*state);
  plan->temporaryBytes = temporaryBytes();
  for (const auto &[variable, offset, bytes] : arrange(state->variables)) {
    plan->variables[variable].offset = offset;
    plan->variables[variable].bytes = bytes;
  }
  for (Plan::State::Step &step : plan->steps)
    if (auto *launch = std::get_if<Plan::State::Launch>(&step))
      launch->slots = Argument::flatten(launch->examples);
  if (plan->steps.size() >= stepsForGraph &&
      rt::Access::stateOf(device()).driver->graphSupport() !=
          rt::GraphSupport::None)
    plan->replays = std::make_shared<planning::Replays>(device());
  return plan;
}

Plan PlanBuilder::build() const {
  std::shared_ptr<Plan::State> plan = finish();
  plan->memory = device().allocate(plan->temporaryBytes);
  if (plan->temporaryBytes)
    plan->runOrder = std::make_shared<planning::RunOrder>();
  plan->prepare(0);
  return Plan(std::move(plan));
}
