#ifndef KDSL_PLAN_AXES_H
#define KDSL_PLAN_AXES_H

#include "kdsl/Runtime/ABI/Shape.h"

namespace kdsl {

namespace planning {
class Call;
} // namespace planning

/// For each coordinate by which a kernel finds an element, the axes that it
/// runs over, slowest first. Every axis is in one list; a list may be empty.
using Coordinates = std::vector<std::vector<unsigned>>;

/// `1`, `{0, 2}`, or `{}` for all axes. Negative ones count from the end.
class KDSL_API Axes {
public:
  Axes() = default;
  Axes(std::integral auto... axes) : chosen(Shape(axes...)) {}
  /// Here an empty list means no axis.
  Axes(const Shape &axes) : chosen(axes) {}

  /// Two coordinates for an array of `rank`: the other axes, then the chosen
  /// ones in their order. Refuses an axis that is repeated or out of range.
  Coordinates split(unsigned rank) const;

private:
  friend planning::Call;
  std::optional<Shape> chosen;
};

} // namespace kdsl

#endif // KDSL_PLAN_AXES_H
