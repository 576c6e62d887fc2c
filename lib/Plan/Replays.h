#ifndef KDSL_PLAN_REPLAYS_H
#define KDSL_PLAN_REPLAYS_H

#include "kdsl/Runtime/Core/Internal/State.h"

#include <list>

namespace kdsl::planning {

/// A plan's HIP or CUDA graphs: one for each set of arguments that it keeps
/// being run with.
class Replays {
public:
  using Words = std::vector<uint64_t>;

  struct Entry {
    /// What a graph cannot change: the stream, the addresses, and perhaps
    /// scalars.
    Words key;
    unsigned runs = 0;
    std::shared_ptr<rt::Graph> graph = nullptr;
    /// Two for each variable, as the graph has them now.
    Words scalars = {};
  };

  explicit Replays(const Device &device) : device(device) {}
  ~Replays();

  /// Counts a run. Null until the key has come often enough to repay a graph.
  Entry *find(std::span<const uint64_t> key);
  void dropGraph(Entry &entry);

  /// Guards all members, and the graphs.
  std::mutex mutex;
  /// Whether a step has turned out to need the host.
  bool isImpossible = false;

private:
  static constexpr size_t capacity = 8;
  static constexpr unsigned directRuns = 2;

  Device device;
  /// The latest first.
  std::list<Entry> entries;
};

} // namespace kdsl::planning

#endif // KDSL_PLAN_REPLAYS_H
