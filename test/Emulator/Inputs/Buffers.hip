// Buffer instructions and dynamic LDS, as Triton and Composable Kernel use them.

#include "Kernel.h"

using Buffer = __amdgpu_buffer_rsrc_t;
using Quad __attribute__((ext_vector_type(4))) = U32;

// The last word of a descriptor: a format of 32 bits, and on RDNA the range
// check of a raw buffer or of one with records.
#if defined(__GFX9__)
constexpr U32 format = 4 << 15, byBytes = 0, byRecords = 0;
#elif defined(__GFX10__)
constexpr U32 format = 20 << 12 | 1 << 24, byBytes = 3u << 28, byRecords = 1 << 28;
#else
constexpr U32 format = 20 << 12, byBytes = 3u << 28, byRecords = 1 << 28;
#endif

static DEVICE Buffer raw(void *data, U32 bytes) {
  return __builtin_amdgcn_make_buffer_rsrc(data, 0, bytes, format | byBytes);
}

#define INTRINSIC(name, ...) extern "C" DEVICE __VA_ARGS__ __asm("llvm.amdgcn." name);
INTRINSIC("struct.ptr.buffer.load.i32", U32 loadIndexed(Buffer, U32, U32, U32, U32))
INTRINSIC("raw.ptr.buffer.atomic.add.i32", U32 add(U32, Buffer, U32, U32, U32))
INTRINSIC("raw.ptr.buffer.atomic.cmpswap.i64", U64 swapIf(U64, U64, Buffer, U32, U32, U32))
INTRINSIC("s.buffer.load.v4i32", Quad loadScalars(Quad, U32, U32))

KERNEL copy_quads(U32 *in, U64 inBytes, U32 *out, U64 outBytes) {
  Quad value = __builtin_amdgcn_raw_buffer_load_b128(raw(in, inBytes), 16 * ITEM, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b128(value + 1, raw(out, outBytes), 16 * ITEM, 0, 0);
}

// Triton masks a lane by giving it an offset that is out of range.
KERNEL widen_odd(I8 *in, I16 *out) {
  U32 masked = ITEM % 2 ? 0 : 0x80000000;
  I8 value = __builtin_amdgcn_raw_buffer_load_b8(raw(in, 0x7ffffffe), ITEM | masked, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b16(value, raw(out, 0x7ffffffe), 2 * ITEM, 0, 0);
}

KERNEL with_scalar_offset(U32 *in, U64 bytes, U64 skipped, U32 *out) {
  out[ITEM] = __builtin_amdgcn_raw_buffer_load_b32(raw(in, bytes), 4 * ITEM + 4, skipped, 0);
}

KERNEL without_format(U32 *in, U32 *out) {
  Buffer none = __builtin_amdgcn_make_buffer_rsrc(in, 0, 1000, byBytes);
  out[ITEM] = __builtin_amdgcn_raw_buffer_load_b32(none, 4 * ITEM, 0, 0);
}

// Word `field` of records of three words.
KERNEL from_records(U32 *in, U64 count, U64 field, U64 swizzles, U32 *out) {
#if defined(__GFX9__) || defined(__GFX10__)
  U16 stride = 12 | swizzles << 15;
#else
  U16 stride = 12 | swizzles << 14;
#endif
  Buffer records = __builtin_amdgcn_make_buffer_rsrc(in, stride, count, format | byRecords);
  out[ITEM] = loadIndexed(records, ITEM, 4 * field, 0, 0);
}

KERNEL atomics(U32 *words, U64 *pairs, U64 count, U32 *oldWords, U64 *oldPairs) {
  oldWords[ITEM] = add(ITEM, raw(words, 4 * count), 4 * ITEM, 0, 0);
  add(1000, raw(words, 4 * count), 4 * ITEM, 0, 0);
  oldPairs[ITEM] = swapIf(U64(ITEM) << 40, 7 + ITEM % 2, raw(pairs, 8 * count), 8 * ITEM, 0, 0);
}

KERNEL into_scalars(U64 in, U64 bytes, U64 offset, Quad *out) {
  *out = loadScalars(Quad{U32(in), U32(in >> 32), U32(bytes), format | byBytes}, offset, 0);
}

// Reverses the words by way of dynamic LDS, and adds those of a static array.
extern SHARED U32 dynamic[];
KERNEL reverse(U32 *data, U32 *sizes) {
  SHARED U32 fixed[5];
  U32 count = __builtin_amdgcn_workgroup_size_x();
  fixed[ITEM % 5] = ITEM % 5;
  dynamic[ITEM] = data[ITEM];
  BARRIER();
  data[ITEM] = dynamic[count - 1 - ITEM] + fixed[(ITEM + 1) % 5];

  constexpr int groupSegmentSize = 28 / 4, hiddenDynamicLdsSize = 120 / 4;
  sizes[0] = ((const U32 *)__builtin_amdgcn_dispatch_ptr())[groupSegmentSize];
#ifndef __gfx90a__
  sizes[1] = ((const U32 *)__builtin_amdgcn_implicitarg_ptr())[hiddenDynamicLdsSize];
#endif
}
