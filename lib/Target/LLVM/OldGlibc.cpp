// Debian's LLVM calls one function that came with glibc 2.36. With our own, the
// library loads on 2.35 too.

#include <cstdint>
#include <cstdlib>
#include <unistd.h>

extern "C" uint32_t arc4random() noexcept {
  uint32_t bits = 0;
  return getentropy(&bits, sizeof bits) == 0 ? bits : uint32_t(getpid());
}
