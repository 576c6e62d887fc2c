#ifndef KDSL_RUNTIME_CHECKER_FINDINGS_H
#define KDSL_RUNTIME_CHECKER_FINDINGS_H

#include "Access.h"
#include "Checker.h"

namespace kdsl::check {

/// Turns the checker's findings into messages, one per kind of fault and site.
class Findings {
public:
  enum class Space { Global, Shared, Local };
  /// An address in global memory, or a position in the others.
  struct Location {
    Space space;
    uint64_t address;
  };

  explicit Findings(const CheckedLaunch &launch);

  // Of `access`, these five use only the site, the group and the item.
  void outOfBounds(const Access &access, unsigned axis, int64_t index,
                   int64_t extent);
  void divisionByZero(const Access &access);
  void negativePower(const Access &access);
  void negativeIndex(const Access &access, unsigned axis, int64_t index);
  /// `absent` is an item of the same group that has neither come nor exited.
  void divergentBarrier(const Access &access, unsigned absent, unsigned arrived,
                        unsigned expected);
  void uninitialized(const Access &access, Location location);
  void race(const Access &access, const Access &earlier, Location location);

  std::vector<Diagnostic> take() { return std::move(diagnostics); }

private:
  enum Fault {
    Race,
    Uninitialized,
    Barrier,
    Division,
    Power,
    Negative,
    FirstAxis
  };
  struct Reported {
    unsigned faults = 0;
    /// The other site in the report of a race.
    uint32_t rival = UINT32_MAX;
  };

  bool isNew(uint32_t site, unsigned fault);
  void add(uint32_t site, const char *id, std::string message);
  std::string describeItem(const Access &access) const;
  /// As in "tile[3, 4]".
  std::string describeElement(uint32_t site, Location location) const;

  const CheckedLaunch &launch;
  std::vector<Reported> reported;
  std::vector<Diagnostic> diagnostics;
};

} // namespace kdsl::check

#endif // KDSL_RUNTIME_CHECKER_FINDINGS_H
