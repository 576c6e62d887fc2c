// What a builder records, and a plan replays.

#ifndef KDSL_PLAN_PLANSTATE_H
#define KDSL_PLAN_PLANSTATE_H

#include "RunOrder.h"
#include "kdsl/Plan/Plan.h"
#include "kdsl/Runtime/Core/Device.h"

#include <atomic>
#include <variant>

namespace kdsl {

namespace planning {
class Replays;
} // namespace planning

struct Plan::State {
  /// A parameter or a temporary.
  struct Variable {
    /// Empty for a temporary.
    std::string name;
    /// Over a placeholder of its own.
    AnyArray array;
    bool isScalar = false;
    /// Steps from `begin` up to `end` use it.
    size_t begin = SIZE_MAX, end = 0;
    /// A temporary's part of the memory, once the plan is built.
    size_t offset = 0, bytes = 0;

    /// Where the placeholder starts. It is aligned as the arguments will be.
    DeviceAddress origin() const { return array.buffer().address(); }
  };
  /// Where among a launch's slots a variable's value goes.
  struct Hole {
    size_t slot, variable;
  };
  struct Launch {
    Kernel kernel;
    Dim3 grid, block;
    uint64_t sharedBytes;
    /// The operands, with placeholders for arrays and zeros for scalars.
    std::vector<Argument> examples;
    std::vector<Hole> holes;
    /// Once the plan is built, the flattened examples, into which they point.
    std::vector<detail::Slot> slots = {};

    LaunchConfig on(const OptionalStream &stream) const {
      return {grid, block, stream, sharedBytes};
    }
  };
  /// A buffer is to be cleared.
  using Step = std::variant<Launch, Buffer>;

  /// See PlanBuilder::checkPlacement.
  struct Placement {
    AnyArray first, second;
    std::function<void(int64_t)> check;
    /// The latest distance that passed. Copies of the plan share it.
    std::shared_ptr<std::atomic<int64_t>> passed =
        std::make_shared<std::atomic<int64_t>>(INT64_MIN);
  };

  /// The position of the variable that `placeholder` is a part of.
  size_t find(const Buffer &placeholder) const;
  /// Compiles, loads and checks the launches from step `first` on.
  void prepare(size_t first);
  /// The same for all launches, as a run with `arguments` would make them.
  void prepareFor(const std::vector<Operand> &arguments);
  using Slots = std::span<const detail::Slot>;
  /// Passes a launch's arguments to a function. Any thread may call it.
  using WithSlots =
      std::function<void(const Launch &, const std::function<void(Slots)> &)>;
  void prepareLaunches(size_t first, const WithSlots &withSlots);

  Device device;
  std::vector<Variable> variables = {};
  std::vector<Step> steps = {};
  /// Those that depend on the arguments of a run.
  std::vector<Placement> placements = {};
  /// The memory of the real arrays that steps use.
  std::vector<Buffer> constants = {};
  bool mayAssert = false;

  // The rest is set when the plan is built.
  size_t temporaryBytes = 0;
  /// Of the temporaries, unless each run takes its own from the device's pool.
  std::optional<Buffer> memory = std::nullopt;
  /// Present if runs share temporaries.
  std::shared_ptr<planning::RunOrder> runOrder = nullptr;
  /// Present if a graph would save time. It goes before the kernels do.
  std::shared_ptr<planning::Replays> replays = nullptr;

  class Bindings;
  class Run;
};

} // namespace kdsl

#endif // KDSL_PLAN_PLANSTATE_H
