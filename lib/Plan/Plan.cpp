// Runs a plan: queues its steps one by one, or replays them as a graph.

#include "Bindings.h"
#include "Replays.h"
#include "kdsl/Runtime/Core/Internal/Executable.h"
#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;
using planning::Replays;

size_t Plan::State::find(const Buffer &placeholder) const {
  for (size_t i = 0; i < variables.size(); ++i)
    if (variables[i].array.buffer().hasSameOrigin(placeholder))
      return i;
  rt::refuse("a placeholder belongs to another plan");
}

/// One run, with its arguments, on its stream.
class Plan::State::Run {
public:
  Run(const State &plan, Bindings &bindings, const Stream &stream)
      : plan(plan), bindings(bindings), stream(stream),
        device(rt::Access::stateOf(plan.device)),
        queue(device.resolve(stream)) {}

  void queueSteps();

private:
  /// False for a step that needs the host, as one that prints does.
  bool describe(const Launch &launch, const rt::Executable::Sink &sink);
  void queueOneByOne();
  /// False if nothing was queued.
  bool replay(Replays &replays);
  bool record(rt::Graph &graph);
  void update(Replays::Entry &entry, std::span<const uint64_t> scalars);

  const State &plan;
  Bindings &bindings;
  const OptionalStream stream;
  rt::DeviceState &device;
  const rt::StreamState &queue;
};

bool Plan::State::Run::describe(const Launch &launch,
                                const rt::Executable::Sink &sink) {
  LaunchConfig config = launch.on(stream);
  std::span slots = bindings.bind(launch);
  return launch.kernel.executableFor(config, slots)
      .describe(config, slots, sink);
}

void Plan::State::Run::queueOneByOne() {
  auto launchNow = [](rt::LoadedKernel &kernel,
                      const rt::LaunchRequest &request) {
    kernel.launch(request);
  };
  for (const Step &step : plan.steps) {
    const auto *launch = std::get_if<Launch>(&step);
    if (!launch)
      bindings.bind(std::get<Buffer>(step)).fill(0, stream);
    else if (!device.isAsynchronous || !describe(*launch, launchNow))
      launch->kernel.launchSlots(launch->on(stream), bindings.bind(*launch));
  }
}

bool Plan::State::Run::record(rt::Graph &graph) {
  return std::ranges::all_of(plan.steps, [&](const Step &step) {
    if (const auto *launch = std::get_if<Launch>(&step))
      return describe(*launch, [&](auto &kernel, const auto &request) {
        graph.addLaunch(kernel, request);
      });
    Buffer memory = bindings.bind(std::get<Buffer>(step));
    if (memory.isReadOnly())
      return false;
    graph.addClear(memory.address(), memory.size());
    return true;
  });
}

/// Drops the graph if a step cannot be changed.
void Plan::State::Run::update(Replays::Entry &entry,
                              std::span<const uint64_t> scalars) {
  auto hasChanged = [&](Hole hole) {
    size_t first = 2 * hole.variable;
    return scalars[first] != entry.scalars[first] ||
           scalars[first + 1] != entry.scalars[first + 1];
  };
  for (size_t i = 0; entry.graph && i < plan.steps.size(); ++i) {
    const auto *launch = std::get_if<Launch>(&plan.steps[i]);
    if (launch && std::ranges::any_of(launch->holes, hasChanged) &&
        !describe(*launch, [&](auto &kernel, const auto &request) {
          entry.graph->update(i, kernel, request);
        }))
      plan.replays->dropGraph(entry);
  }
}

bool Plan::State::Run::replay(Replays &replays) {
  std::array<std::byte, 1024> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<uint64_t> key(1, queue.id, &memory),
      scalars(2 * bindings.all().size(), &memory);
  for (uint64_t *words = scalars.data();
       const Bindings::Value &value : bindings.all()) {
    if (const auto *buffer = std::get_if<Buffer>(&value))
      key.insert(key.end(), {buffer->address(), buffer->isReadOnly()});
    else if (const auto *slot = std::get_if<detail::Slot>(&value))
      std::memcpy(words, slot->bytes, sizeOf(slot->scalar));
    words += 2;
  }
  if (device.driver->graphSupport() == rt::GraphSupport::Fixed)
    key.insert(key.end(), scalars.begin(), scalars.end());

  std::scoped_lock lock(replays.mutex);
  Replays::Entry *entry = replays.isImpossible ? nullptr : replays.find(key);
  if (!entry)
    return false;
  try {
    if (entry->graph && !std::ranges::equal(scalars, entry->scalars))
      update(*entry, scalars);
    if (!entry->graph) {
      entry->graph = device.driver->createGraph();
      replays.isImpossible = !record(*entry->graph);
    }
    entry->scalars.assign(scalars.begin(), scalars.end());
    if (!replays.isImpossible)
      entry->graph->launch(queue.handle);
  } catch (const Error &) {
    // Single launches either work, or say which step is at fault.
    replays.isImpossible = true;
  }
  return !replays.isImpossible;
}

void Plan::State::Run::queueSteps() {
  if (!device.isAsynchronous)
    return queueOneByOne();
  for (const Bindings::Value &value : bindings.all())
    if (const auto *buffer = std::get_if<Buffer>(&value))
      rt::Access::stateOf(*buffer).useOn(stream);
  for (const Buffer &buffer : plan.constants)
    rt::Access::stateOf(buffer).useOn(stream);

  auto note = [](Run *run) {
    run->device.assertions.noteLaunches(run->queue.id);
  };
  std::unique_ptr<Run, decltype(note)> evenOnFailure(plan.mayAssert ? this
                                                                    : nullptr);
  if (!plan.replays || device.driver->isCapturing(queue.handle) ||
      !replay(*plan.replays))
    queueOneByOne();
}

void Plan::run(const std::vector<Operand> &arguments,
               const OptionalStream &stream) const {
  Stream queue = stream.value_or(state->device);
  if (queue.device() != state->device)
    rt::refuse("the stream is on ", queue.device().info().id,
               ", but the plan is for ", state->device.info().id);
  Buffer temporaries =
      state->memory ? *state->memory
                    : state->device.allocate(state->temporaryBytes, queue);
  State::Bindings bindings(*state, arguments, temporaries);
  State::Run run(*state, bindings, queue);
  if (state->runOrder)
    state->runOrder->add(queue, [&] { run.queueSteps(); });
  else
    run.queueSteps();
  if (!state->memory)
    rt::Access::stateOf(temporaries).confineTo(queue);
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
