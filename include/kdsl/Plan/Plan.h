#ifndef KDSL_PLAN_PLAN_H
#define KDSL_PLAN_PLAN_H

#include "kdsl/JIT/Kernel.h"
#include "kdsl/Plan/Operand.h"

namespace kdsl {

/// Compiled kernels in a fixed order, with the temporaries that they need. A
/// PlanBuilder makes one. Any threads may run it at once, on any streams.
/// Copies share the temporaries, so on the device such runs take turns.
class KDSL_API Plan {
public:
  /// Queues the plan's work, without allocating device memory. It compiles
  /// only for the first arguments that are aligned or overlap otherwise than
  /// the plan expected, or for a new class of integer scalars.
  /// `arguments` has a value for each parameter, in order. If one does not have
  /// its parameter's type, shape and strides, or overlaps another in a way that
  /// a step cannot take, nothing is queued.
  ///
  /// On a GPU, a failed `assert` is thrown by the next wait for the device, and
  /// a plan that keeps getting the same arrays is replayed as a graph.
  void run(const std::vector<Operand> &arguments = {},
           const OptionalStream &stream = {}) const;

  size_t temporaryBytes() const;

  struct Specialization {
    Kernel kernel;
    std::vector<Type> types;
  };
  /// What each launch runs, for Kernel::resources and Kernel::emit.
  std::vector<Specialization> kernels() const;

private:
  friend class PlanBuilder;
  friend planning::Call;
  struct State;
  explicit Plan(std::shared_ptr<const State> state) : state(std::move(state)) {}

  std::shared_ptr<const State> state;
};

} // namespace kdsl

#endif // KDSL_PLAN_PLAN_H
