#include "kdsl/Plan/Internal/Call.h"

#include "PlanState.h"
#include "SharedModule.h"

#include <list>
#include <utility>

using namespace kdsl;
using namespace kdsl::planning;

//===----------------------------------------------------------------------===//
// The key
//===----------------------------------------------------------------------===//

Call::Call(const void *algorithm) {
  key.reserve(256);
  arguments.reserve(4);
  add(reinterpret_cast<uintptr_t>(algorithm));
}

void Call::add(const std::string &text) {
  add(text.size());
  key += text;
}

void Call::add(const Shape &shape) {
  add(shape.rank());
  for (int64_t extent : shape)
    add(extent);
}

void Call::add(const Type &type) {
  add(type.kind());
  if (type.isScalar())
    return add(type.scalar());
  if (type.isArray()) {
    add(type.rank());
    add(type.layout());
    return add(type.element());
  }
  add(type.name());
  add(type.members().size());
  for (const std::string &field : type.fieldNames())
    add(field);
  for (const Type &member : type.members())
    add(member);
}

void Call::add(const Constant &constant) {
  auto addList = [&](const auto &items) {
    add(items.size());
    for (const auto &item : items)
      add(item);
  };
  add(constant.value().index());
  std::visit(
      [&]<typename T>(const T &value) {
        if constexpr (std::same_as<T, Constant::Tuple>) {
          addList(value);
        } else if constexpr (std::same_as<T, Constant::Expression>) {
          addAll(value.text, value.libraryFile);
        } else if constexpr (std::same_as<T, Constant::Call>) {
          addList(value.items);
          addList(value.keywords);
        } else if constexpr (std::same_as<T,
                                          std::shared_ptr<const HostObject>>) {
          add(reinterpret_cast<uintptr_t>(value.get()));
          objects.push_back(value);
        } else {
          add(value);
        }
      },
      constant.value());
}

void Call::add(const Symbol &symbol) {
  add(symbol.constant);
  add(symbol.module.has_value());
  if (symbol.module)
    modules.push_back(*symbol.module);
}

void Call::add(const Operation &operation) {
  addAll(operation.kind, operation.factory);
}

void Call::add(const Axes &axes) {
  add(axes.chosen.has_value());
  add(axes.chosen.value_or(Shape()));
}

void Call::add(AnyArray &array) {
  if (builder) {
    array = builder->parameter("array", array);
    return;
  }
  if (!device)
    device = array.device();
  if (array.device() != *device)
    rt::refuse("an array is on ", array.device().info().id,
               ", but the plan is for ", device->info().id);
  addAll(array.element(), array.shape(), array.strides());
  // Planners choose the width of their accesses by it.
  add(uint8_t(array.address() % 16));
  arguments.emplace_back(array);
}

void Call::add(Operand &operand) {
  add(operand.type());
  if (operand.scalar && builder)
    operand = builder->scalar("scalar", operand.type().scalar());
  else if (operand.scalar)
    arguments.push_back(operand);
  else if (operand.view)
    add(*operand.view);
  for (Operand &member : operand.members)
    add(member);
}

void Call::add(Transform &transform) {
  add(transform.function);
  add(transform.extras.size());
  for (Extra &extra : transform.extras)
    addAll(extra.array, extra.value);
}

void Call::add(Chain &chain) {
  add(chain.ends.size());
  for (AnyArray &array : chain.ends)
    add(array);
  add(chain.steps.size());
  for (Chain::Step &step : chain.steps)
    addAll(step.transform, step.shape);
}

//===----------------------------------------------------------------------===//
// The plans
//===----------------------------------------------------------------------===//

struct Call::Entry {
  std::string key;
  std::vector<Module> modules;
  Device device;
  Plan plan;
  /// A placeholder.
  std::optional<AnyArray> result;
  /// Of tables that the plan holds, such as twiddle factors.
  size_t bytes = 0;
  std::vector<std::shared_ptr<const HostObject>> objects;
};

/// The plans of the latest calls. They hold no temporaries.
class Call::Cache {
public:
  static Cache &get() {
    // Never destroyed: by then, the drivers that hold its kernels may be gone.
    static auto *cache = new Cache;
    return *cache;
  }

  std::shared_ptr<const Entry> find(const Call &call) {
    // Destroyed after the unlock, since unloading kernels waits for the device.
    Entries stale;
    std::scoped_lock lock(mutex);
    dropIfOld(stale);
    auto found = std::ranges::find_if(entries, [&](const auto &entry) {
      return entry->key == call.key && entry->device == call.device &&
             entry->modules == call.modules;
    });
    if (found == entries.end())
      return nullptr;
    entries.splice(entries.begin(), entries, found);
    return *found;
  }

  void keep(std::shared_ptr<const Entry> entry) {
    if (entry->bytes > maxBytes)
      return;
    Entries stale;
    std::scoped_lock lock(mutex);
    dropIfOld(stale);
    entries.push_front(std::move(entry));
    auto end = entries.begin();
    for (size_t count = 0, bytes = 0; end != entries.end() &&
                                      ++count <= maxPlans &&
                                      (bytes += (*end)->bytes) <= maxBytes;)
      ++end;
    stale.splice(stale.end(), entries, end, entries.end());
  }

private:
  using Entries = std::list<std::shared_ptr<const Entry>>;
  static constexpr size_t maxPlans = 64, maxBytes = 256 << 20;

  /// Plans go when the stored tuning changes, or the library's kernels are let
  /// go.
  void dropIfOld(Entries &stale) {
    uint64_t now = detail::tuningEpoch() + SharedModule::get().generation();
    if (std::exchange(epoch, now) != now)
      stale.swap(entries);
  }

  std::mutex mutex;
  uint64_t epoch = 0;
  /// The latest first.
  Entries entries;
};

static AnyArray allocateLike(const AnyArray &model,
                             const OptionalStream &stream) {
  return emptyOn(model.device(), stream, model.element(), model.shape());
}

std::shared_ptr<const Call::Entry>
Call::build(const std::function<void(CallBuilder &)> &plan,
            const OptionalStream &stream) {
  std::string ownKey = key;
  std::vector<Module> ownModules = modules;
  CallBuilder steps(device.value());
  builder = &steps;
  plan(steps);
  builder = nullptr;

  std::shared_ptr<Plan::State> state = steps.finish();
  if (!state->temporaryBytes)
    state->memory = steps.device().allocate(0);
  if (steps.made)
    arguments.emplace_back(allocateLike(*steps.made, stream));
  // The real arguments may overlap, and so need other versions of the kernels.
  state->prepareFor(arguments);
  size_t bytes = 0;
  for (const Buffer &table : state->constants)
    bytes += table.size();
  return std::make_shared<Entry>(std::move(ownKey), std::move(ownModules),
                                 steps.device(), Plan(std::move(state)),
                                 steps.made, bytes, objects);
}

std::optional<AnyArray>
Call::run(const OptionalStream &stream,
          const std::function<void(CallBuilder &)> &plan) {
  std::shared_ptr<const Entry> entry = Cache::get().find(*this);
  if (!entry)
    Cache::get().keep(entry = build(plan, stream));
  else if (entry->result)
    arguments.emplace_back(allocateLike(*entry->result, stream));
  entry->plan.run(arguments, stream);
  return entry->result ? std::move(arguments.back().view) : std::nullopt;
}
