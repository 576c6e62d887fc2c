#ifndef KDSL_TOOLS_KDSL_LAUNCHTIMER_H
#define KDSL_TOOLS_KDSL_LAUNCHTIMER_H

#include "Values.h"

namespace kdsl::tool {

/// Times launches that each start from the same arrays.
class LaunchTimer {
public:
  /// Saves the arrays that the kernel may write.
  LaunchTimer(Device device, const std::vector<NamedArray> &arrays,
              const KernelImage &image);

  /// Calls `launch` again and again, and gives a line about its times.
  std::string report(const std::function<void()> &launch) const;

private:
  Device device;
  /// Each with its copy.
  std::vector<std::pair<AnyArray, AnyArray>> saved;
};

} // namespace kdsl::tool

#endif // KDSL_TOOLS_KDSL_LAUNCHTIMER_H
