// C++ names for the names in a kernel's source.

#ifndef KDSL_AOT_IDENTIFIERS_H
#define KDSL_AOT_IDENTIFIERS_H

#include <set>
#include <span>
#include <string>
#include <vector>

namespace kdsl::aot {

/// `name` itself if GCC and clang are sure to take it, and else a likeness.
std::string toIdentifier(std::string_view name);

/// Hands out the names of one C++ scope.
class Identifiers {
public:
  /// Adds underscores until the name is free.
  std::string claim(std::string_view name);
  /// The names that need no change choose first.
  std::vector<std::string> claimAll(std::span<const std::string> names);

private:
  std::set<std::string> taken;
};

} // namespace kdsl::aot

#endif // KDSL_AOT_IDENTIFIERS_H
