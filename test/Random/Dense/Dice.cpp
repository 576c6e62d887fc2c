#include "Dice.h"

#include <cmath>

namespace fuzz::dense {

static uint64_t bit(int place) { return uint64_t(1) << place; }

uint64_t Dice::integerBits(int width) {
  uint64_t bits = 0;
  switch (below(8)) {
  case 0: // The ends of this type and of the narrower ones, and of 24 bits.
    bits = nudge(bit(pick({7, 8, 15, 16, 23, 24, 31, 32, width - 1}) % width));
    break;
  case 1:
    bits = nudge(bit(below(width)));
    break;
  case 2:
    bits = below(pick({3, 9, 70}));
    break;
  case 3: // A few bits, which make ties when they are rounded to a float.
    for (int count = 2 + below(2); count--;)
      bits |= bit(below(width));
    break;
  case 4:
    for (int place = 0; place < width; place += 8)
      bits |= pick<uint64_t>({0, 0, 1, 0x7f, 0x80, 0xff, 0xff}) << place;
    break;
  case 5:
    bits = engine();
    bits >>= 63 - below(width);
    break;
  default:
    return engine();
  }
  return chance(30) ? -bits : bits;
}

uint64_t Dice::floatBits(Type type) {
  auto bitsOf = [&](double x) {
    return toBits(convert({.real = x}, float64, type), type);
  };
  int fraction = type.digits() - 1;
  uint64_t any = engine();
  switch (below(8)) {
  case 0:
    return pick<uint64_t>({0, 0, 1, bit(fraction) - 1, bit(fraction),
                           bitsOf(INFINITY) - 1, bitsOf(INFINITY),
                           bitsOf(NAN)});
  case 1:
    return bitsOf(below(pick({5, 600})) / 2.0);
  case 2: // The ends of the integers and of the narrower floats.
    return nudge(bitsOf(
        std::ldexp(1, pick({-149, -126, -25, -24, -14, -1, 0,  0,  7,  8,
                            15,   16,   23,  24,  31,  32, 52, 63, 64, 128}))));
  case 3: // At or next to a tie, for a narrower float or an integer.
    return nudge(bitsOf(std::ldexp(1 + 2 * below(1 << pick({3, 8, 11, 24})),
                                   int(any % 32) - 24)));
  case 4:
    return any;
  default:
    return bitsOf(std::ldexp(1, below(12) - 5)) | (any & (bit(fraction) - 1));
  }
}

Number Dice::value(Type type) {
  if (type == boolean)
    return {chance(50)};
  if (type.isInteger())
    return fromBits(integerBits(type.bits), type);
  double size = fromBits(floatBits(type), type).real;
  return {.real = chance(40) ? -size : size};
}

Number Dice::relativeOf(Number other, Type type) {
  if (type == boolean)
    return other;
  if (chance(50))
    other = apply(Op::Negate, type, other, {});
  return fromBits(nudge(toBits(other, type)), type);
}

Number Dice::constantValue(Type type) {
  if (type == boolean || chance(25))
    return value(type);
  if (type.isFloat()) {
    double size = pick<double>({0, 0, 1, 1, 1, 2, 4, 0.5, 0.25, 3, 255, 0.1,
                                1 / (2 * M_PI), INFINITY});
    return convert({.real = chance(30) ? -size : size}, float64, type);
  }
  uint64_t mask = ~uint64_t(0) >> (63 - below(type.bits));
  uint64_t bytes = pick<uint64_t>(
      {0x7f, 0xff, 0xff, 0xffff, 0xffffff, 0xffffffff, 0x00ff00ff00ff00ff});
  int place = below(type.bits);
  uint64_t bits =
      pick<uint64_t>({0, 1, 1, uint64_t(place), uint64_t(place), bit(place),
                      mask, mask << place, bytes, bytes << (place & ~7)});
  return fromBits(chance(20) ? ~bits : bits, type);
}

} // namespace fuzz::dense
