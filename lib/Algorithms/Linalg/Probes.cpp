#include "kdsl/Algorithms/Linalg/Probes.h"

#include "RaggedVector.h"

#include <mutex>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
/// The record of probes.kdsl.
struct Probe {
  RaggedVector x;
  int64_t length, period, start, capacity;
};
KDSL_RECORD(Probe, x, length, period, start, capacity)
} // namespace

struct Probes::State {
  AnyArray vectors;
  std::vector<::Probe> probes;
  /// On the device: the probes again, their counters, and all their buffers.
  AnyArray table;
  Array<int64_t> countdowns, positions;
  AnyArray rows;
  /// For `record`, which builds it when it is first called.
  mutable std::once_flag planned = {};
  mutable std::optional<Plan> plan = std::nullopt;
};

Probes::Probes(RaggedArray vectors, std::vector<Probe> probes) {
  int64_t count = probes.size(), elements = 0;
  if (vectors.items().size() != probes.size())
    rt::refuse("there are ", vectors.items().size(), " vectors, but ", count,
               " probes");
  std::vector<::Probe> table;
  for (int64_t n = 0; n < count; ++n) {
    auto [period, capacity] = probes[n];
    if (period < 1 || capacity < 0)
      rt::refuse("probe ", n, " has the period ", period, " and the capacity ",
                 capacity, "; the least are 1 and 0");
    int64_t length = vectors.items()[n].rows;
    table.push_back({vectorOf("the probed array", vectors, n, length), length,
                     period, elements, capacity});
    if (__builtin_add_overflow(elements, Shape(capacity, length).elements(),
                               &elements))
      rt::fail(Error::Kind::OutOfMemory, "the probes' buffers are too large");
  }
  Device device = vectors.flat().device();
  state = std::make_shared<State>(
      vectors.flat(), table, device.upload(table), device.zeros<int64_t>(count),
      device.zeros<int64_t>(count),
      device.empty(vectors.flat().element(), elements));
}

void Probes::plan(PlanBuilder &builder) const {
  int64_t count = state->probes.size();
  int64_t groupSize = fitGroupSize(builder, 128);
  AnyArray isFull = builder.temporary(ScalarKind::Int32, 1);
  builder.launch(Symbol::library("linalg.probes", "check_room"),
                 std::min<int64_t>(count, 1),
                 fitGroupSize(builder, count > 128 ? 1024 : 128),
                 {state->table, state->countdowns, state->positions, isFull});
  builder.launch(Symbol::library("linalg.probes", "record"),
                 gridFor(builder, count), groupSize,
                 {state->table, state->countdowns, state->positions, isFull,
                  state->vectors, state->rows});
}

void Probes::record(const OptionalStream &stream) const {
  std::call_once(state->planned, [&] {
    PlanBuilder builder(state->rows.device());
    plan(builder);
    state->plan = builder.build();
  });
  state->plan.value().run({}, stream);
}

HostArray Probes::drain(size_t probe, const OptionalStream &stream) const {
  if (probe >= state->probes.size())
    rt::refuse("there are ", state->probes.size(), " probes, and so no probe ",
               probe);
  const ::Probe &entry = state->probes[probe];
  Array<int64_t> position = state->positions.select(0, probe);
  int64_t count = position.download(stream)[0];
  HostArray rows = HostArray::download(
      state->rows.slice(0, {entry.start, entry.start + count * entry.length})
          .reshape({count, entry.length}));
  position.write(std::array<int64_t, 1>{0}, stream);
  return rows;
}
