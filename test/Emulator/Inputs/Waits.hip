// Each kernel runs two instructions, with just enough between them or with a
// little less. The counts are from the ISA manuals.

#include "Kernel.h"

#if defined(__GFX12__)
#define LOADS(n) "s_wait_loadcnt " #n
#define LDS(n) "s_wait_dscnt " #n
#define SCALARS(n) "s_wait_kmcnt " #n
#define ALU(field) "s_wait_alu depctr_" #field "(0)"
#else
#define LOADS(n) "s_waitcnt vmcnt(" #n ")"
#define LDS(n) "s_waitcnt lgkmcnt(" #n ")"
#define SCALARS(n) LDS(n)
#define ALU(field) "s_waitcnt_depctr depctr_" #field "(0)"
#endif
#define DRAIN LOADS(0) "\n" LDS(0) "\n" SCALARS(0) "\ns_nop 7\n"

// %0 and %1 point at global memory, %2 at LDS, and %3 is a flat address of LDS.
#define RUN(text)                                                              \
  asm volatile(DRAIN text "\n" DRAIN ::"v"(data), "s"(data), "v"(0), "v"(cell) \
               : "v10", "v11", "v12", "v13", "s20", "s21", "vcc", "scc", "memory")
#define CASE(name, first, enough, tooLittle, second)                           \
  KERNEL name(U32 *data, U64 isRight) {                                        \
    SHARED U32 cell[1];                                                        \
    if (isRight)                                                               \
      RUN(first "\n" enough "\n" second);                                      \
    else                                                                       \
      RUN(first "\n" tooLittle "\n" second);                                   \
  }

// clang-format off
CASE(load, "global_load_dword v10, %0, off", LOADS(0), "", "v_mov_b32 v11, v10")
CASE(overwrite, "global_load_dword v10, %0, off", LOADS(0), "", "v_mov_b32 v10, 0")
CASE(tied, "global_load_dword v10, %0, off", LOADS(0), "", "v_writelane_b32 v10, 0, 0")
CASE(in_order, "global_load_dword v10, %0, off\nglobal_load_dword v11, %0, off", LOADS(1), LOADS(2), "v_mov_b32 v12, v10")
CASE(second_word, "global_load_dwordx2 v[10:11], %0, off", LOADS(0), LDS(0), "global_store_dword %0, v11, off")
CASE(lds, "ds_read_b32 v10, %2\nds_read_b32 v11, %2", LDS(1), LDS(2), "v_mov_b32 v12, v10")
CASE(permute, "ds_bpermute_b32 v10, %2, %2", LDS(0), LOADS(0), "v_mov_b32 v12, v10")
CASE(flat, "flat_load_dword v10, %3", LDS(0), LOADS(0), "v_mov_b32 v12, v10")
CASE(any_order, "s_load_dword s20, %1, 0\ns_load_dword s21, %1, 4", SCALARS(0), SCALARS(1), "s_cmp_eq_u32 s20, 0")
#if defined(__GFX9__)
CASE(store_counts, "global_load_dword v10, %0, off\nglobal_store_dword %0, %2, off", LOADS(1), LOADS(2), "v_mov_b32 v12, v10")
#else
CASE(store_counts, "global_load_dword v10, %0, off\nglobal_store_dword %0, %2, off", LOADS(0), LOADS(1), "v_mov_b32 v12, v10")
#endif

#if defined(__GFX9__)
CASE(dpp, "v_mov_b32 v10, 0", "s_nop 1", "s_nop 0", "v_mov_b32_dpp v11, v10 row_shr:1")
CASE(dpp_after_jump, "v_mov_b32 v10, 0", "s_nop 0\ns_branch 1\ns_nop 7", "s_branch 1\ns_nop 7", "v_mov_b32_dpp v11, v10 row_shr:1")
CASE(dpp_exec, "v_cmpx_eq_u32 vcc, 0, %2", "s_nop 4", "s_nop 3", "v_mov_b32_dpp v11, v10 row_shr:1")
CASE(lane_select, "v_readfirstlane_b32 s20, %2", "s_nop 3", "s_nop 2", "v_readlane_b32 s21, v10, s20")
CASE(division, "v_cmp_eq_u32 vcc, 0, %2", "s_nop 3", "s_nop 2", "v_div_fmas_f32 v10, v10, v10, v10")
CASE(address, "s_mov_b64 s[20:21], %1\nv_mov_b32 v10, s20\ns_nop 7\nv_readfirstlane_b32 s20, v10", "s_nop 4", "s_nop 3", "global_load_dword v11, %2, s[20:21]")
CASE(mode, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_nop 1", "s_nop 0", "s_getreg_b32 s20, hwreg(HW_REG_MODE)")
#endif
#if defined(__gfx942__) || defined(__gfx950__)
CASE(wide_store, "global_store_dwordx4 %0, v[10:13], off", "s_nop 1", "s_nop 0", "v_mov_b32 v12, 0")
CASE(transcendental, "v_rcp_f32 v10, v10", "s_nop 0", "", "v_mov_b32 v11, v10")
CASE(mask, "v_cmp_eq_u32 vcc, 0, %2", "s_nop 1", "s_nop 0", "v_cndmask_b32 v10, v10, v11, vcc")
CASE(part, "v_mov_b32_sdwa v10, v11 dst_sel:WORD_1", "s_nop 0", "", "v_mov_b32 v11, v10")
CASE(read_lane, "v_mov_b32 v10, 0", "s_nop 0", "", "v_readfirstlane_b32 s20, v10")
CASE(dot, "v_dot4_u32_u8 v10, v11, v11, v11", "s_nop 2", "s_nop 1", "v_mov_b32 v11, v10")
#elif defined(__GFX9__)
CASE(wide_store, "global_store_dwordx4 %0, v[10:13], off", "s_nop 0", "", "v_mov_b32 v12, 0")
#elif defined(__gfx1100__)
CASE(transcendental, "v_rcp_f32 v10, v10", ALU(va_vdst), "s_nop 7", "v_mov_b32 v11, v10")
CASE(permlane, "v_cmpx_eq_u32 0, %2", "v_mov_b32 v10, v10", "v_nop", "v_permlanex16_b32 v10, v10, 0, 0")
#elif defined(__GFX12__)
CASE(from_scalar, "v_mov_b32 v10, s20\ns_mov_b32 s20, 0", ALU(sa_sdst), ALU(va_sdst), "v_mov_b32 v10, s20")
CASE(scalar_read_waits, "v_mov_b32 v10, ttmp9\nv_mov_b32 v10, s20\nv_readfirstlane_b32 s20, v11", "s_cmp_eq_u32 ttmp9, 0", "s_cmp_eq_u32 0, 0", "v_mov_b32 v10, s20")
CASE(from_vector, "v_mov_b32 v10, s20\nv_readfirstlane_b32 s20, v11", ALU(va_sdst), ALU(sa_sdst), "v_mov_b32 v10, s20")
#endif
// clang-format on

// The first item writes LDS, and those of the other waves read it.
#define STORE_LDS(wait)                                                        \
  asm volatile("ds_write_b32 %0, %1\n" wait ::"v"(0), "v"(7), "v"(cell) : "memory")
KERNEL lds_then_barrier(U32 *data, U64 isRight) {
  SHARED volatile U32 cell[1];
  if (ITEM == 0 && isRight)
    STORE_LDS(LDS(0));
  else if (ITEM == 0)
    STORE_LDS("");
#if defined(__GFX12__)
  // After the signal it is too late to wait.
  asm volatile("s_barrier_signal -1\n" LDS(0) "\ns_barrier_wait -1" ::: "memory");
#else
  asm volatile("s_barrier" ::: "memory");
#endif
  data[ITEM] = cell[0];
}

KERNEL lds_then_flag(U32 *data, U64 isRight) {
  SHARED volatile U32 cell[1];
  if (ITEM == 0 && isRight)
    STORE_LDS(LDS(0));
  else if (ITEM == 0)
    STORE_LDS("");
  if (ITEM == 0)
    asm volatile("global_store_dword %0, %1, off" ::"v"(data), "v"(7) : "memory");
  if (ITEM >= 64) {
    while (!__scoped_atomic_load_n(data, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP)) {}
    data[ITEM] = cell[0];
  }
}
