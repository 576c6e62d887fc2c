// Between NumPy's descriptions of elements and kdsl's types.

#ifndef KDSL_RUNTIME_IO_DTYPE_H
#define KDSL_RUNTIME_IO_DTYPE_H

#include "Literal.h"
#include "kdsl/Runtime/ABI/Type.h"

namespace kdsl::npy {

/// An element as a file holds it, which may differ from the host's in byte
/// order and padding.
class Dtype {
public:
  static Dtype parse(const Literal &description);
  /// The description of `type` as the host lays it out.
  static std::string describe(const Type &type);

  /// Converts all the elements that `to` has room for. Numbers may be converted
  /// in place.
  void decode(const std::byte *from, std::span<std::byte> to) const;

  Type type;
  size_t storedSize;

private:
  /// A number, or a part of a complex one.
  struct Piece {
    size_t storedOffset, offset, size;
    bool swapped, isBool;
  };

  Dtype(Type type, size_t storedSize)
      : type(std::move(type)), storedSize(storedSize) {}
  static Dtype parseScalar(const std::string &text);
  static Dtype parseRecord(const std::vector<Literal> &fields);
  Dtype repeated(const Literal &shape) const;

  std::vector<Piece> pieces;
};

} // namespace kdsl::npy

#endif // KDSL_RUNTIME_IO_DTYPE_H
