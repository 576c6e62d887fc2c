// The language's run-time types, shared by the compiler and the host.

#ifndef KDSL_RUNTIME_ABI_TYPE_H
#define KDSL_RUNTIME_ABI_TYPE_H

#include "kdsl/Runtime/ABI/ScalarKind.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kdsl {

/// What an array's type promises about its strides. An array of one axis is
/// never Fortran, since that is the same as C.
enum class Layout : uint8_t { Strided, C, Fortran };

inline constexpr unsigned maxArrayRank = 8;

/// A scalar, array, tuple or record type. Immutable, and cheap to copy.
class KDSL_API Type {
public:
  enum class Kind : uint8_t { Scalar, Array, Tuple, Record };

  Type(ScalarKind scalar) : typeKind(Kind::Scalar), scalarKind(scalar) {}
  static Type array(Type element, unsigned rank, Layout layout);
  static Type tuple(std::vector<Type> members);
  static Type record(std::string name, std::vector<std::string> fieldNames,
                     std::vector<Type> members);
  /// The type of Python's `None`: a record of that name, with no fields.
  static Type none() { return record("None", {}, {}); }

  Kind kind() const { return typeKind; }
  bool isScalar() const { return typeKind == Kind::Scalar; }
  bool isArray() const { return typeKind == Kind::Array; }
  bool isRecord() const { return typeKind == Kind::Record; }
  bool isNone() const { return isRecord() && name() == "None"; }
  /// Whether this is an array, or has one among its members at any depth.
  bool holdsArray() const;

  /// Of a scalar.
  ScalarKind scalar() const { return scalarKind; }
  /// Of an array.
  const Type &element() const;
  unsigned rank() const { return arrayRank; }
  Layout layout() const { return arrayLayout; }
  /// Of a tuple or a record.
  std::span<const Type> members() const;
  /// Of a record.
  const std::string &name() const;
  std::span<const std::string> fieldNames() const;

  /// The layout as an array's element, which is that of the same struct in C.
  /// A complex number is aligned like its parts. Not for types holding arrays.
  size_t size() const;
  size_t alignment() const;
  size_t offsetOf(size_t member) const;

  /// As written in the language: "float32[:, ::1]", "(int32, bool)", "Point".
  std::string str() const;

  bool operator==(const Type &other) const;
  /// Equality, but that a record may have another name, or be a plain tuple.
  bool hasSameStructure(const Type &other) const;

private:
  struct Parts;
  Type(Kind kind, Parts parts);

  Kind typeKind;
  ScalarKind scalarKind = ScalarKind::Bool;
  uint8_t arrayRank = 0;
  Layout arrayLayout = Layout::Strided;
  std::shared_ptr<const Parts> parts;
};

} // namespace kdsl

#endif // KDSL_RUNTIME_ABI_TYPE_H
