#include "Kernel.h"

// Each kernel runs as one wave, in which the lanes of `active` execute the body
// with their element of `in` as x, and its complement as old.
#define LANES(name, ...)                                                       \
  KERNEL name(const U32 *in, U32 *out, U64 active) {                           \
    U32 x = in[ITEM], old = ~x;                                                \
    asm volatile("" : "+v"(x), "+v"(old));                                     \
    if (active >> ITEM & 1)                                                    \
      out[ITEM] = ({ __VA_ARGS__; });                                          \
  }
#define DPP(name, control, rows, banks, bound)                                 \
  LANES(name, __builtin_amdgcn_update_dpp(old, x, control, rows, banks, bound))

DPP(quad_perm, 0x1b, 15, 15, false)
DPP(row_shl_3, 0x103, 15, 15, false)
DPP(row_shr_2_bound, 0x112, 15, 15, true)
DPP(row_ror_5, 0x125, 15, 15, false)
DPP(row_mirror_masked, 0x140, 5, 6, false)
DPP(row_half_mirror, 0x141, 15, 15, false)
#if !defined(__gfx900__) && !defined(__gfx906__) && !defined(__gfx908__)
DPP(row_share_3, 0x153, 15, 15, false)
#endif
// The compiler folds this one into the addition.
LANES(add_row_shr_1, old + __builtin_amdgcn_update_dpp(0, x, 0x111, 15, 15, true))

#ifndef __GFX9__
DPP(row_xmask_5, 0x165, 15, 15, false)
LANES(dpp8, __builtin_amdgcn_mov_dpp8(x, 001234567))
LANES(permlane16, __builtin_amdgcn_permlane16(old, x, 0x89abcdef, 0x01234567, false, false))
LANES(permlanex16, __builtin_amdgcn_permlanex16(old, x, 0x76543210, 0xfedcba98, false, true))
#else
DPP(row_bcast_15, 0x142, 10, 15, false)
DPP(row_bcast_31, 0x143, 12, 15, false)
DPP(wave_shl, 0x130, 15, 15, false)
DPP(wave_rol, 0x134, 15, 15, false)
DPP(wave_shr, 0x138, 15, 15, false)
DPP(wave_ror, 0x13c, 15, 15, false)
#endif

#if defined(__GFX11__) || defined(__GFX12__)
LANES(permlane64, __builtin_amdgcn_permlane64(x))
#endif
#ifdef __GFX12__
LANES(permlanex16_var, __builtin_amdgcn_permlanex16_var(old, x, old, false, true))
#endif
#ifdef __gfx950__
LANES(swap16, __builtin_amdgcn_permlane16_swap(old, x, false, false)[0])
LANES(swap32, __builtin_amdgcn_permlane32_swap(old, x, false, false)[1])
#endif

LANES(bpermute, __builtin_amdgcn_ds_bpermute(4 * (7 * ITEM + 3), x))
LANES(permute, __builtin_amdgcn_ds_permute(4 * (ITEM + 5), x))
LANES(swizzle_bits, __builtin_amdgcn_ds_swizzle(x, 0x1e | 8 << 5 | 17 << 10))
LANES(swizzle_quad, __builtin_amdgcn_ds_swizzle(x, 0x801b))
LANES(swizzle_rotate, __builtin_amdgcn_ds_swizzle(x, 0xc000 | 3 << 5))
LANES(readlane, __builtin_amdgcn_readlane(x, 21))
LANES(readfirstlane, __builtin_amdgcn_readfirstlane(x))
LANES(writelane, asm("v_writelane_b32 %0, 42, 9" : "+v"(x)); x)
LANES(rank, U64 odd = __builtin_amdgcn_ballot_w64(x & 1);
      __builtin_amdgcn_mbcnt_hi(odd >> 32, __builtin_amdgcn_mbcnt_lo(odd, 0)))

// Every lane leaves the loop in its own time.
LANES(collatz, U32 steps = 0;
      for (U32 n = x % 1000 + 1; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
      steps)
