// Plans: work that is worked out and compiled once, and run many times.
//
//   kdsl::PlanBuilder builder(device);
//   auto x = builder.parameter<float>("x", {rows, columns});
//   auto sums = builder.parameter<float>("sums", rows);
//   kdsl::planReduce(builder, x, sums, kdsl::Operation::sum(), 1);
//   kdsl::Plan plan = builder.build();
//   plan.run({matrix, rowSums}, stream);
//
// Each algorithm is a function that adds steps to a builder, so plans nest as
// these functions call each other. Parameters and temporaries are placeholders:
// arrays with no memory, which can be sliced and transposed like any other. A
// real array may stand wherever they do, and the plan then keeps it alive.

#ifndef KDSL_PLAN_PLANBUILDER_H
#define KDSL_PLAN_PLANBUILDER_H

#include "kdsl/Plan/Plan.h"
#include "kdsl/Plan/Symbol.h"
#include "kdsl/Plan/Tuning.h"
#include "kdsl/Runtime/Core/Device.h"

namespace kdsl {

/// What one launch of a plan may take. Algorithms shrink their groups and tiles
/// to fit.
struct Limits {
  int64_t groupSize = INT64_MAX;
  int64_t sharedBytes = INT64_MAX;
  /// Along the first dimension.
  int64_t groups = INT64_MAX;
};

class KDSL_API PlanBuilder {
public:
  /// `limits` may lower those of the device. `choices` override the stored and
  /// the preferred values of tuning parameters.
  explicit PlanBuilder(const Device &device, Limits limits = {},
                       Choices choices = {});
  PlanBuilder(PlanBuilder &&) noexcept;
  ~PlanBuilder();

  const Device &device() const;
  const Limits &limits() const { return effectiveLimits; }

  /// Adds a parameter that takes arrays of the type, shape and strides of
  /// `like`.
  AnyArray parameter(std::string name, const AnyArray &like);
  /// Adds a parameter that takes C-contiguous arrays.
  AnyArray parameter(std::string name, const Type &element, Shape shape);
  template <HostElement T>
  Array<T> parameter(std::string name, Shape shape) {
    return Array<T>(parameter(std::move(name), typeOf<T>(), shape));
  }
  /// Adds a parameter that takes a scalar.
  Operand scalar(std::string name, ScalarKind kind);

  /// A C-contiguous array whose contents start undefined in each run. Those
  /// that are not in use at the same step may share memory.
  AnyArray temporary(const Type &element, Shape shape);

  /// Adds a step. One with an empty grid is left out, and so never compiled.
  void launch(const Kernel &kernel, Dim3 grid, Dim3 block,
              std::vector<Operand> arguments, uint64_t sharedBytes = 0);
  void launch(const Symbol &kernel, Dim3 grid, Dim3 block,
              std::vector<Operand> arguments, uint64_t sharedBytes = 0);
  /// Adds a step that sets every byte of a contiguous array to 0.
  void clear(const AnyArray &array);

  /// Lets `check` refuse arrays that overlap. It gets the bytes from the first
  /// element of `first` to that of `second`: at once, or before a run queues
  /// anything if that depends on the arguments. Two temporaries never overlap.
  void checkPlacement(const AnyArray &first, const AnyArray &second,
                      std::function<void(int64_t distance)> check);

  /// The tuning parameters of the algorithm `name`, for `size` elements.
  Tuning tuning(std::string name, const Type &element, int64_t size) const;
  /// Those that have been asked for so far, each once, in order.
  const std::vector<TuningParameter> &tuningParameters() const;
  /// Makes later steps independent of what the autotuner has stored.
  void ignoreStoredTuning();
  /// Calls `addSteps`. If stored tuning makes that fail, or gives steps that do
  /// not compile, takes back what it added and calls it again without.
  void addTuned(const std::function<void()> &addSteps);

  /// How much memory `build` would allocate for the steps so far.
  size_t temporaryBytes() const;
  /// Compiles the kernels and allocates the temporaries.
  Plan build() const;

private:
  friend planning::Call;
  /// All of `build` but for the memory and the compilation.
  std::shared_ptr<Plan::State> finish() const;

  std::unique_ptr<Plan::State> state;
  std::shared_ptr<planning::TuningState> tuningState;
  Limits effectiveLimits;
};

} // namespace kdsl

#endif // KDSL_PLAN_PLANBUILDER_H
