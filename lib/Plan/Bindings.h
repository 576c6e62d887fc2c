#ifndef KDSL_PLAN_BINDINGS_H
#define KDSL_PLAN_BINDINGS_H

#include "PlanState.h"

#include <memory_resource>

namespace kdsl {

/// The values of a plan's variables in one run.
class Plan::State::Bindings {
public:
  /// Refuses whatever would make a later step fail. `temporaries` is the memory
  /// for all of those.
  Bindings(const State &plan, const std::vector<Operand> &arguments,
           const Buffer &temporaries);

  Buffer bind(const Buffer &buffer) const;
  /// The result is good until the next call.
  std::span<const detail::Slot> bind(const Launch &launch);

  /// A scalar, or the memory for a whole placeholder.
  using Value = std::variant<Buffer, detail::Slot>;
  /// By variable.
  std::span<const Value> all() const { return values; }

private:
  detail::Slot acceptScalar(const Variable &parameter,
                            const Operand &given) const;
  Buffer acceptArray(const Variable &parameter, const Operand &given) const;
  Buffer partOf(size_t variable, const Buffer &placeholder) const;

  const State &plan;
  /// Keeps the vectors of all but very large plans off the heap.
  std::array<std::byte, 8192> stack;
  std::pmr::monotonic_buffer_resource memory{stack.data(), stack.size()};
  std::pmr::vector<Value> values{&memory};
  /// The arguments of the current launch.
  std::pmr::vector<detail::Slot> slots{&memory};
  std::pmr::vector<AnyArray> arrays{&memory};
};

} // namespace kdsl

#endif // KDSL_PLAN_BINDINGS_H
