// The little of HIP's headers that the twins need, to the same effect. A twin
// has its example's ABI, 64-bit indices into global memory, and int elsewhere.

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static inline __attribute__((device))
#define SHARED __attribute__((shared))

#ifdef __GFX9__
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif

DEVICE int threadIdx(int d) {
  return d == 0   ? __builtin_amdgcn_workitem_id_x()
         : d == 1 ? __builtin_amdgcn_workitem_id_y()
                  : __builtin_amdgcn_workitem_id_z();
}

DEVICE unsigned blockIdx(int d) {
  return d == 0   ? __builtin_amdgcn_workgroup_id_x()
         : d == 1 ? __builtin_amdgcn_workgroup_id_y()
                  : __builtin_amdgcn_workgroup_id_z();
}

DEVICE int blockDim(int d) {
  return d == 0   ? __builtin_amdgcn_workgroup_size_x()
         : d == 1 ? __builtin_amdgcn_workgroup_size_y()
                  : __builtin_amdgcn_workgroup_size_z();
}

DEVICE unsigned gridDim(int d) {
  return ((const unsigned *)__builtin_amdgcn_implicitarg_ptr())[d];
}

DEVICE long globalId(int d) {
  return long(blockIdx(d)) * blockDim(d) + threadIdx(d);
}

DEVICE long globalSize(int d) { return long(gridDim(d)) * blockDim(d); }

DEVICE void syncThreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <typename T>
DEVICE void atomicAdd(T *address, T value) {
  __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED,
                         __HIP_MEMORY_SCOPE_AGENT);
}

DEVICE int laneId() {
  return __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
}

/// Unlike HIP's shuffles, this spends nothing on keeping `lane` in range.
DEVICE int shuffle(int value, int lane) {
  return __builtin_amdgcn_ds_bpermute(lane << 2, value);
}

DEVICE int waveSum(int value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value += shuffle(value, laneId() ^ distance);
  return value;
}

DEVICE int wavePrefixSum(int value) {
  int lane = laneId();
  for (int distance = 1; distance < warpSize; distance *= 2) {
    int below = shuffle(value, lane - distance);
    if (lane >= distance)
      value += below;
  }
  return value;
}
