#include "Replays.h"

using namespace kdsl;
using planning::Replays;

Replays::~Replays() {
  for (Entry &entry : entries)
    dropGraph(entry);
}

/// Its last launch may not be over.
void Replays::dropGraph(Entry &entry) {
  if (entry.graph)
    rt::Access::stateOf(device).reaper.add([graph = std::move(entry.graph)] {});
}

Replays::Entry *Replays::find(std::span<const uint64_t> key) {
  auto found = std::ranges::find_if(entries, [&](const Entry &entry) {
    return std::ranges::equal(entry.key, key);
  });
  if (found == entries.end()) {
    if (entries.size() < capacity)
      entries.emplace_back();
    found = std::prev(entries.end());
    dropGraph(*found);
    found->key.assign(key.begin(), key.end());
    found->runs = 0;
  }
  entries.splice(entries.begin(), entries, found);
  if (found->runs == directRuns)
    return &*found;
  ++found->runs;
  return nullptr;
}
