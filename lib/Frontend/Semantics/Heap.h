// Owns the objects that can refer to each other in cycles.

#ifndef KDSL_FRONTEND_SEMANTICS_HEAP_H
#define KDSL_FRONTEND_SEMANTICS_HEAP_H

#include "Value.h"

namespace kdsl::frontend {

/// A program has one heap, and each specialisation a short-lived one of its
/// own.
class Heap {
public:
  explicit Heap(const Heap *parent = nullptr) : parent(parent) {}

  template <typename T>
  T &add(T object) {
    auto owned = std::make_shared<T>(std::move(object));
    objects.push_back(owned);
    return *owned;
  }

  /// A record's default values: one for each field, or Unassigned. They cannot
  /// live in the Type, which the host shares.
  void setDefaults(Type record, std::vector<Value> values) {
    defaults.emplace_back(std::move(record), std::move(values));
  }
  /// Empty if the record has none.
  ArrayRef<Value> defaultsOf(const Type &record) const {
    // Each run of a `class` statement makes an equal type, with its own parts.
    // One that the host has made takes the defaults of the latest.
    std::optional<ArrayRef<Value>> latest;
    for (const Heap *heap = this; heap; heap = heap->parent)
      for (const auto &[type, values] : llvm::reverse(heap->defaults)) {
        if (&type.name() == &record.name())
          return values;
        if (!latest && type == record)
          latest = values;
      }
    return latest.value_or(ArrayRef<Value>());
  }

private:
  const Heap *parent;
  std::vector<std::shared_ptr<void>> objects;
  std::vector<std::pair<Type, std::vector<Value>>> defaults;
};

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_HEAP_H
