// One-off calls whose results have a length that only the device knows.

#ifndef KDSL_PLAN_INTERNAL_SELECTION_H
#define KDSL_PLAN_INTERNAL_SELECTION_H

#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Map.h"

namespace kdsl::planning {

class Selection {
public:
  Selection(const Input &values, const OptionalStream &stream)
      : device(deviceOf(values)), room(values.shape().elements()),
        stream(stream), count(emptyOn(device, stream, ScalarKind::Int64, 1)) {}

  /// A vector with room for all the values.
  AnyArray output(const Type &element) const {
    return emptyOn(device, stream, element, room);
  }

  /// Runs `addSteps(builder, arguments..., count)`, and waits for the count.
  template <typename AddSteps>
  int64_t run(AddSteps addSteps, const auto &...arguments) {
    call(stream, addSteps, arguments..., count);
    return length = count.as<int64_t>().download(stream)[0];
  }

  /// The part of an output that is written. A small one lets go of the rest.
  AnyArray cut(const AnyArray &output) const {
    AnyArray part = output.slice(0, {0, length});
    return 2 * length < room ? part.copy(stream) : part;
  }

private:
  Device device;
  int64_t room, length = 0;
  OptionalStream stream;
  AnyArray count;
};

} // namespace kdsl::planning

#endif // KDSL_PLAN_INTERNAL_SELECTION_H
