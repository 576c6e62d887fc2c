// The text of a launch's shape and arguments.

#ifndef KDSL_TOOLS_KDSL_VALUES_H
#define KDSL_TOOLS_KDSL_VALUES_H

#include "Options.h"
#include "kdsl/kdsl.h"

namespace kdsl::tool {

/// What --grid, --block and --shared come to among the globals of `module`.
LaunchConfig launchShape(const Module &module, const Options &options);
inline constexpr const char *shapeAdvice =
    "--grid and --block take one to three sizes, as in 64, 16,16 or 4096//TILE";

/// Gives an array of scalars any integers, or floats from -1 to 1.
void fillRandomly(const AnyArray &array, uint64_t seed);

/// The VALUE of each parameter, in order, from a list of "PARAM=VALUE".
std::vector<std::string> matchParameters(const Kernel &kernel,
                                         const std::vector<std::string> &given);

/// An array among a launch's arguments.
struct NamedArray {
  /// The parameter's name, then ".field" or ".0" for each tuple that it is in.
  std::string name;
  size_t parameter;
  AnyArray array;
  /// Where it came from. Empty if it is no file.
  std::string file;
};

/// Makes arguments of VALUEs, with their arrays on a device.
class ValueReader {
public:
  /// With `needsOnlyShapes`, the arrays are placeholders.
  ValueReader(const Module &module, const Device &device,
              bool needsOnlyShapes = false)
      : module(module), device(device), needsOnlyShapes(needsOnlyShapes) {}

  /// Reads the next parameter's value.
  void add(const Kernel::Parameter &parameter, std::string_view text);

  std::vector<Argument> arguments;
  std::vector<NamedArray> arrays;

private:
  // `place` names the parameter or its member, and has its declared type.
  using Place = Kernel::Parameter;
  Argument read(const Place &place, std::string_view text);
  Argument readTuple(const Place &place, std::string_view text);
  AnyArray readGenerated(const Place &place, std::string_view text) const;
  AnyArray readFile(const Place &place, std::string_view path) const;
  AnyArray placeholder(const Type &element, Shape shape, Layout layout) const;

  const Module &module;
  const Device &device;
  bool needsOnlyShapes;
};

} // namespace kdsl::tool

#endif // KDSL_TOOLS_KDSL_VALUES_H
