#include "Kernel.h"

KERNEL store(U32 *data, U64 offset) { data[GLOBAL_ID + offset] = 1; }
KERNEL scalar_load(U32 *out, const U32 *__restrict in, U64 index) { *out = in[index]; }
KERNEL atomic(U8 *data, U64 offset) {
  __atomic_fetch_add(reinterpret_cast<U32 *>(data + offset), 1, __ATOMIC_RELAXED);
}

KERNEL read_lds(U32 *out, U64 index) {
  SHARED U32 tile[16];
  tile[ITEM] = 1;
  BARRIER();
  *out = tile[index];
}
KERNEL read_scratch(U32 *out, U64 index) {
  U32 own[200];
  own[out[0]] = 1;
  *out = own[index];
}

KERNEL wait_for_group(U32 *flag, U64 awaited) {
  if (GROUP == awaited)
    __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
  while (!__atomic_load_n(flag, __ATOMIC_RELAXED))
    __builtin_amdgcn_s_sleep(1);
}

KERNEL trap() { __builtin_trap(); }
KERNEL unknown() { asm volatile("v_cubeid_f32 v0, v0, v0, v0" ::: "v0"); }
KERNEL modifier() { asm volatile("v_add_f32 v0, v0, v0 mul:2" ::: "v0"); }
KERNEL garbage() { asm volatile(".long 0xffffffff"); }
KERNEL undeclared_register() { asm volatile("v_mov_b32 v200, 0"); }
KERNEL rounding() { asm volatile("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3"); }
#ifdef __GFX12__
KERNEL unsignalled() { asm volatile("s_barrier_wait -1"); }
#endif
KERNEL jump(U64 address) { asm volatile("s_setpc_b64 %0" ::"s"(address)); }

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 64))) void three_instructions() {
  asm volatile("s_nop 0\ns_nop 0");
}
