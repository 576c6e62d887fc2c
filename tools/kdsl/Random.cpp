// The arrays that "random:TYPE:SHAPE" stands for.

#include "Values.h"

#include <random>

using namespace kdsl;

template <typename T>
static T draw(std::mt19937_64 &bits) {
  if constexpr (std::same_as<T, bool>) {
    return bits() & 1;
  } else if constexpr (std::integral<T>) {
    return T(bits());
  } else if constexpr (requires { typename T::value_type; }) {
    using Part = typename T::value_type;
    return {draw<Part>(bits), draw<Part>(bits)};
  } else {
    return T(double(int64_t(bits())) * 0x1p-63);
  }
}

void tool::fillRandomly(const AnyArray &array, uint64_t seed) {
  std::vector<std::byte> bytes(
      AnyArray::bytesFor(array.element(), array.shape()));
  std::mt19937_64 bits(seed);
  visitScalarKind(array.element().scalar(), [&]<typename T>(T value) {
    for (size_t offset = 0; offset < bytes.size(); offset += sizeof value) {
      value = draw<T>(bits);
      std::memcpy(&bytes[offset], &value, sizeof value);
    }
  });
  array.writeBytes(bytes);
}
