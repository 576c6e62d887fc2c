#include "Commands.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

void kdsl::tool::useLargePages() {
  constexpr int step = 32 << 20, largePage = 2 << 20;
  // The compiler's threads take turns, so they can share the first heap.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, step);
  mallopt(M_TRIM_THRESHOLD, 2 * step);
  mallopt(M_TOP_PAD, step);
  char *start = static_cast<char *>(sbrk(0));
  // This grows the heap, and uses up the small pages before the first large
  // one.
  [[maybe_unused]] static void *volatile skipped = std::malloc(largePage);
  madvise(start, static_cast<char *>(sbrk(0)) - start, MADV_HUGEPAGE);
}
