// Instructions that clang seldom emits. Each case stores its result and then
// the value that was worked out from the ISA manual.

#include "Kernel.h"

// The compiler does not see what hazards inline assembly has.
#if defined(__GFX12__)
#define SETTLE "\ns_wait_alu 0\n"
#else
#define SETTLE "\ns_nop 4\n"
#endif

#define CHECK(file, text, expected, a, b, c)                                   \
  do {                                                                         \
    U32 result = 0x77777777;                                                   \
    asm volatile(SETTLE text SETTLE : "+&" file(result)                        \
                 : file(bits(a)), file(bits(b)), file(bits(c)) : "scc");       \
    out[1 + 3 * count] = __LINE__;                                             \
    out[2 + 3 * count] = result;                                               \
    out[3 + 3 * count] = bits(expected);                                       \
    *out = ++count;                                                            \
  } while (false)
#define VECTOR(...) CHECK("v", __VA_ARGS__)
#define SCALAR(...) CHECK("s", __VA_ARGS__)

template <typename T>
constexpr U32 bits(T value) {
  return __builtin_bit_cast(U32, value);
}
constexpr U32 halves(F16 low, F16 high) {
  return __builtin_bit_cast(U16, low) | __builtin_bit_cast(U16, high) << 16;
}

#if !defined(__gfx900__) && !defined(__gfx1010__)
#define HAS_DOT
#endif
constexpr U32 signalling = 0x7f800001, quieted = 0x7fc00001;

// clang-format off
KERNEL rare(U32 *out) {
  U32 count = 0;
  SCALAR("s_bfm_b32 %0, %1, %2", 0x1f0, 5, 4, 0);
  SCALAR("s_absdiff_i32 %0, %1, %2", 12, -5, 7, 0);
  SCALAR("s_lshl3_add_u32 %0, %1, %2", 43, 5, 3, 0);
  SCALAR("s_bitcmp0_b32 %1, %2\ns_cmov_b32 %0, %3", 9, 0b1011, 2, 9);
  SCALAR("s_bitcmp1_b32 %1, %2\ns_cmov_b32 %0, %3", 0x77777777, 0b1011, 2, 9);
#ifndef __GFX12__
  SCALAR("s_cmpk_lt_i32 %1, 0xffff\ns_cselect_b32 %0, %2, %3", 2, 0, 1, 2);
  SCALAR("s_cmpk_lt_u32 %1, 0xffff\ns_cselect_b32 %0, %2, %3", 1, 0, 1, 2);
#endif
  SCALAR("s_pack_lh_b32_b16 %0, %1, %2", 0x33332222, 0x11112222, 0x33334444, 0);

  VECTOR("v_bfm_b32 %0, %1, %2", 0x1f0, 5, 4, 0);
  VECTOR("v_alignbyte_b32 %0, %1, %2, %3", 0x22334455, 0x11223344, 0x55667788, 3);
  VECTOR("v_perm_b32 %0, %1, %2, %3", 0xff00ff22, 0x11223344, 0x55668788, 0x0d0c0806);
  VECTOR("v_xad_u32 %0, %1, %2, %3", 16, 0b1100, 0b1010, 10);
  VECTOR("v_sad_u8 %0, %1, %2, %3", 1261, 0x01ff0005, 0x03000102, 1000);
  VECTOR("v_mad_u32_u24 %0, %1, %2, %3", 22, 0xff000003, 0x01000005, 7);
  VECTOR("v_msad_u8 %0, %1, %2, %3", 1006, 0x01ff0005, 0x03000102, 1000);
  VECTOR("v_sad_hi_u8 %0, %1, %2, %3", 0x01050007, 0x01ff0005, 0x03000102, 7);
  VECTOR("v_lerp_u8 %0, %1, %2, %3", 0xff020380, 0xff0202ff, 0xff030301, 0x0100ff00);
  VECTOR("v_mad_u32_u24 %0, %1, %2, %3 clamp", 0xffffffff, 0x10000, 0x10000, 7);
  VECTOR("v_mad_i32_i24 %0, %1, %2, %3 clamp", 0x80000000, -0x10000, 0x10000, 7);
  VECTOR("v_pk_mad_i16 %0, %1, %2, %3 clamp", 0x80000007, 0xff000002, 0x01000003, 0x10001);
  VECTOR("v_cvt_pknorm_i16_f32 %0, %1, %2", 0x20008001, -3.0f, 0.25f, 0);
  VECTOR("v_cvt_pk_i16_i32 %0, %1, %2", 0x7fff8000, -40000, 40000, 0);
  VECTOR("v_cvt_pkrtz_f16_f32 %0, %1, %2", halves(-2048, 65504), -2049.9f, 1e9f, 0);
  VECTOR("v_cvt_pkrtz_f16_f32 %0, %1, %2 clamp", halves(0.25, 1), 0.25f, 7.0f, 0);
  VECTOR("v_cvt_flr_i32_f32 %0, %1", -3, -2.25f, 0, 0);
  VECTOR("v_cvt_u32_f32 %0, %1", 0, -5.0f, 0, 0);
  VECTOR("v_cvt_i32_f32 %0, %1", 0x7fffffff, 1e20f, 0, 0);
  VECTOR("v_fract_f32 %0, %1", 0x1.fffffep-1f, -1e-20f, 0, 0);
  VECTOR("v_sin_f32 %0, %1", -1.0f, 2.75f, 0, 0);
  VECTOR("v_cos_f32 %0, %1", -1.0f, 1.5f, 0, 0);
  VECTOR("v_rcp_f32 %0, %1", __builtin_inff(), 0x1p-127f, 0, 0);
  VECTOR("v_med3_f32 %0, %1, -|%2|, %3", -2.0f, -3.0f, 2.0f, 1.0f);
  VECTOR("v_max3_i32 %0, %1, %2, %3", 2, -3, 2, 1);
  VECTOR("v_pk_add_f16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]", halves(12, -19), halves(1, 2), halves(10, 20), 0);

#ifdef __gfx900__
  VECTOR("v_mad_mixhi_f16 %0, %1, %2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", halves(0, 7) | 0x7777, halves(1, 2), 3.0f, 0);
  // The product, 1 + 2^-9 + 2^-20, loses its last bit before the sum.
  VECTOR("v_mad_f16 %0, %1, %1, %2", 0x77770000, halves(1 + 0x1p-10, 0), halves(-1 - 0x1p-9, 0), 0);
  VECTOR("v_mad_legacy_f32 %0, %1, %2, %3", 3.0f, 0.0f, __builtin_inff(), 3.0f);
#else
  VECTOR("v_fma_mixhi_f16 %0, %1, %2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,0,0]", halves(0, 7) | 0x7777, halves(1, 2), 3.0f, 0);
#endif
#ifdef HAS_DOT
  VECTOR("v_dot4_u32_u8 %0, %1, %2, %3", 633, 0x010203ff, 0x04050302, 100);
  VECTOR("v_dot4_u32_u8 %0, %1, %2, %3 clamp", 0xffffffff, 2, 2, 0xfffffffe);
  VECTOR("v_dot8_u32_u4 %0, %1, %2, %3", 136, 0xf0000002, 0x20000003, 100);
  VECTOR("v_dot2_f32_f16 %0, %1, %2, %3", 50.5f, halves(1, 2), halves(10, 20), 0.5f);
  VECTOR("v_dot2_f32_f16 %0, %1, %2, %3 neg_lo:[1,0,0]", 30.5f, halves(1, 2), halves(10, 20), 0.5f);
#endif
#if defined(__gfx908__) || defined(__gfx1030__)
  VECTOR("v_dot2_i32_i16 %0, %1, %2, %3 op_sel:[1,0,0] op_sel_hi:[0,1,1]", 31, 0xffff0002, 0x0014000a, 1);
  VECTOR("v_dot8_i32_i4 %0, %1, %2, %3", 104, 0xf0000002, 0x20000003, 100);
#endif

#ifdef __GFX12__
  VECTOR("v_max_num_f32 %0, %1, %2", 1.0f, signalling, 1.0f, 0);
  VECTOR("v_med3_num_f32 %0, %1, %2, %3", 1.0f, 2.0f, signalling, 1.0f);
  VECTOR("v_maximum_f32 %0, %1, %2", quieted, 1.0f, signalling, 0);
  VECTOR("v_minimum_f32 %0, %1, %2", -0.0f, 0.0f, -0.0f, 0);
  VECTOR("v_minimummaximum_f32 %0, %1, %2, %3", 3.0f, 5.0f, 1.0f, 3.0f);
  SCALAR("v_s_rcp_f16 %0, -%1", halves(-0.25, 0), halves(4, 1), 0, 0);
#else
  VECTOR("v_max_f32 %0, %1, %2", quieted, signalling, 1.0f, 0);
#endif
#if defined(__GFX12__) || defined(__gfx1151__)
  SCALAR("s_add_f16 %0, %1, 1.0", halves(3, 0), halves(2, 5), 0, 0);
  SCALAR("s_cvt_hi_f32_f16 %0, %1", 5.0f, halves(2, 5), 0, 0);
  SCALAR("s_fmamk_f32 %0, %1, 0x41200000, %2", 23.0f, 2.0f, 3.0f, 0);
  SCALAR("s_cmp_nlt_f32 %1, %2\ns_cmov_b32 %0, %3", 9, quieted, 1.0f, 9);
#endif

#if defined(__GFX11__) || defined(__GFX12__)
  VECTOR("v_dot8_i32_iu4 %0, %1, %2, %3 neg_lo:[1,0,0]", -14, 0xf0, 0xf0, 1);
  VECTOR("v_dot2_f32_bf16 %0, %1, %2, %3", 8.5f, 0x40003f80, 0x40404000, 0.5f);
  VECTOR("v_fma_dx9_zero_f32 %0, %1, %2, %3", 3.0f, 0.0f, __builtin_inff(), 3.0f);
  VECTOR("v_minmax_i32 %0, %1, %2, %3", 3, 5, 1, 3);
  VECTOR("v_maxmin_f32 %0, %1, %2, %3", 3.0f, 5.0f, 1.0f, 3.0f);
  VECTOR("v_dot4_i32_iu8 %0, %1, %2, %3 neg_lo:[1,0,0]", -254, 0xff, 0xff, 1);
#endif
#if defined(__GFX11__)
  VECTOR("v_add_nc_u16 %0.h, %1.l, %2.h", 0x00057777, 0x10002, 0x30004, 0);
#elif defined(__GFX10__)
  VECTOR("v_add_nc_u16 %0, %1, %2", 0x77770006, 0x10002, 0x30004, 0);
#elif defined(__GFX9__)
  VECTOR("v_add_u16 %0, %1, %2", 6, 0x10002, 0x30004, 0);
  VECTOR("v_mad_u16 %0, %1, %2, %3 op_sel:[0,1,0,1]", 0x00077777, 0x10002, 0x30004, 1);
  VECTOR("v_add_u32_sdwa %0, sext(%1), %2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2 src1_sel:WORD_1", 0xfffffd00, 0xfc0000, 0x10000, 0);
  VECTOR("v_mov_b32_sdwa %0, %1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0", 0x77127777, 0x3412, 0, 0);
#endif
#ifdef __gfx950__
  VECTOR("v_bitop3_b32 %0, %1, %2, %3 bitop3:0xca", 0xca, 0xf0, 0xcc, 0xaa);
  VECTOR("v_cvt_pk_bf16_f32 %0, %1, %2", 0x3f823f80, 0x3f808000, 0x3f818000, 0);
  VECTOR("v_ashr_pk_u8_i32 %0, %1, %2, %3", 0x7777ff00, -8, 2000, 2);
  VECTOR("v_ashr_pk_i8_i32 %0, %1, %2, %3", 0x77777ffe, -8, 1000, 2);
#endif
}
// clang-format on
