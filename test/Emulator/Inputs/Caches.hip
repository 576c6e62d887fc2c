// Ways to pass data from one group, or one wave, to another. This file is
// compiled with line tables.

#include "Kernel.h"

#define LOAD(place, scope) __scoped_atomic_load_n(place, __ATOMIC_RELAXED, __MEMORY_SCOPE_##scope)
#define STORE(place, value, scope) __scoped_atomic_store_n(place, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_##scope)
#define FENCE(order, scope) __builtin_amdgcn_fence(__ATOMIC_##order, scope)

// The compiler may drop the wait of its own release: see `unordered_release`.
static DEVICE void waitForMemory() {
#if defined(__GFX9__)
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
}
static DEVICE void release() { FENCE(RELEASE, "agent"), waitForMemory(); }
static DEVICE void keepOrder() { asm volatile("" ::: "memory"); }

// Each group takes the values of the one before it, and adds one.
KERNEL chain(U32 *data, U32 *flags, U64 releases, U64 acquires) {
  U32 value = 0;
  if (GROUP > 0) {
    while (!LOAD(flags + GROUP - 1, DEVICE)) {}
    if (acquires)
      FENCE(ACQUIRE, "agent");
    keepOrder();
#line 100
    value = data[GLOBAL_ID - 32];
  }
#line 200
  data[GLOBAL_ID] = value + 1;
  if (releases)
    release();
  keepOrder();
  STORE(flags + GROUP, 1, DEVICE);
}

// The invalidation is of no use before the flag has been seen, nor the release
// after it has been set, however early the writer happens to be.
KERNEL misplaced(U32 *data, U32 *flag, U64 isWriterLate) {
  if (GROUP == 0) {
    data[ITEM] = 1;
    if (!isWriterLate)
      release();
    keepOrder();
    STORE(flag, 1, DEVICE);
    release();
    return;
  }
  for (int i = 0; i < 200; ++i)
    __builtin_amdgcn_s_sleep(1);
  FENCE(ACQUIRE, "agent");
  while (!LOAD(flag, DEVICE)) {}
  if (isWriterLate)
    FENCE(ACQUIRE, "agent");
  keepOrder();
  data[GLOBAL_ID] = data[ITEM];
}

// One item releases for its whole group, and one acquires for the last group.
KERNEL last_group_adds(U32 *data, U32 *counter, U32 *out, U64 groups) {
  SHARED bool isLast;
  data[GLOBAL_ID] = GROUP;
  BARRIER();
  if (ITEM == 0) {
    release();
    isLast = __scoped_atomic_fetch_add(counter, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) == groups - 1;
    FENCE(ACQUIRE, "agent");
  }
  BARRIER();
  for (U32 group = 0; isLast && group < groups; ++group)
    out[ITEM] += data[group * 128 + ITEM];
}

KERNEL between_waves(U32 *data, U32 *out, U64 releases, U64 acquires) {
  data[ITEM] = ITEM;
  if (releases)
    FENCE(RELEASE, "workgroup");
  keepOrder();
  __builtin_amdgcn_s_barrier();
  if (acquires)
    FENCE(ACQUIRE, "workgroup");
  keepOrder();
  out[ITEM] = data[127 - ITEM];
}

KERNEL through_scalar_cache(U32 *data, U64 invalidates) {
  data[0] = 5;
  release();
  if (invalidates)
    asm volatile("s_dcache_inv");
  data[1] = *(const __attribute__((address_space(4))) volatile U32 *)(U64)(data + (invalidates >> 1));
}

// No race: the groups share words but no bytes, and the product's plain load is
// only the first guess of a compare-and-swap.
KERNEL harmless(volatile U8 *bytes, U32 *product) {
  bytes[GROUP] = GROUP;
  __builtin_amdgcn_s_sleep(1);
  bytes[GROUP] += 1;
  U32 seen = product[ITEM];
  while (!__atomic_compare_exchange_n(product + ITEM, &seen, 2 * seen, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
}

KERNEL unordered_release(const U32 *__restrict x, U32 *part, U32 *flags) {
  part[GLOBAL_ID] = 1;
  keepOrder();
  U32 value = x[GLOBAL_ID];
  asm volatile("" : "+v"(value)::"memory");
  __atomic_store_n(flags + GLOBAL_ID, value, __ATOMIC_RELEASE);
}

// Gives how often each group had to poll for the next one.
KERNEL count_polls(U32 *flags, U32 *polls, U64 last) {
  U32 count = 0;
  while (GROUP != last && !LOAD(flags + GROUP + 1, DEVICE))
    ++count;
  polls[GROUP] = count;
  STORE(flags + GROUP, 1, DEVICE);
}
