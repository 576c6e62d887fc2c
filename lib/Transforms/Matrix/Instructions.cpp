#include "kdsl/Transforms/Matrix/Instructions.h"

using namespace kdsl;
using namespace kdsl::matrix;
using enum ScalarKind;

// On AMD our left factor is the instruction's B, and our right one its A, so it
// computes the transpose. A lane then holds neighbours in a row of the sum.
// They are stored by one wide access, and are what a left factor needs in turn.
static constexpr Operands mfma = {
    {"m0 m1 m2 m3 k k"}, {"n0 n1 n2 n3 k k"}, {"m0 m1 m2 m3 n2 n3", "n0 n1"}};
static constexpr Operands mfmaDouble = {
    mfma.left, mfma.right, {"m0 m1 m2 m3 n0 n1", "n2 n3"}};
static constexpr Operands wmma3 = {
    {"m0 m1 m2 m3 -"}, {"n0 n1 n2 n3 -"}, {"m0 m1 m2 m3 n0", "n1 n2 n3"}};
static constexpr Operands wmma4 = {
    {"m0 m1 m2 m3 k"}, {"n0 n1 n2 n3 k"}, {"m0 m1 m2 m3 n3", "n0 n1 n2"}};

// See "Matrix Fragments for mma" in the PTX manual. In a left factor, the
// elements of one word come before the second half of the rows.
static constexpr Operands mmaSync(llvm::StringRef leftRegisters,
                                  llvm::StringRef sumRegisters = "n0 m3") {
  return {{"k k m0 m1 m2", leftRegisters},
          {"k k n0 n1 n2"},
          {"n1 n2 m0 m1 m2", sumRegisters}};
}
static constexpr Operands mma8 = mmaSync("k k m3"), mma16 = mmaSync("k m3"),
                          mma32 = mmaSync("m3"), mma64 = mmaSync("", "n0");

static constexpr unsigned bit(Chip::MatrixCores cores) {
  return 1 << unsigned(cores);
}
static constexpr unsigned cdna2 = bit(Chip::MatrixCores::Cdna2),
                          cdna3 = bit(Chip::MatrixCores::Cdna3),
                          cdna4 = bit(Chip::MatrixCores::Cdna4),
                          cdna = cdna2 | cdna3 | cdna4,
                          rdna3 = bit(Chip::MatrixCores::Rdna3),
                          rdna4 = bit(Chip::MatrixCores::Rdna4),
                          hopper = bit(Chip::MatrixCores::Hopper),
                          ampere = bit(Chip::MatrixCores::Ampere) | hopper;

// A chip with no row for the 8-bit floats multiplies them in 16 bits. gfx942
// has instructions of these names, but for formats with another bias. AMD's
// names give the type of our right factor first.
// clang-format off
static constexpr Instruction table[] = {
  // intrinsic                            chips          left        right       operands  depth  packed as
  {"amdgcn.mfma.f32.16x16x32.f16",        cdna4,         Float16,    Float16,    mfma,       32, Float16},
  {"amdgcn.mfma.f32.16x16x32.bf16",       cdna4,         BFloat16,   BFloat16,   mfma,       32, BFloat16},
  {"amdgcn.mfma.i32.16x16x64.i8",         cdna4,         Int8,       Int8,       mfma,       64, Int32},
  {"amdgcn.mfma.f32.16x16x32.fp8.fp8",    cdna4,         Float8E4M3, Float8E4M3, mfma,       32, Int64},
  {"amdgcn.mfma.f32.16x16x32.bf8.fp8",    cdna4,         Float8E4M3, Float8E5M2, mfma,       32, Int64},
  {"amdgcn.mfma.f32.16x16x32.fp8.bf8",    cdna4,         Float8E5M2, Float8E4M3, mfma,       32, Int64},
  {"amdgcn.mfma.f32.16x16x32.bf8.bf8",    cdna4,         Float8E5M2, Float8E5M2, mfma,       32, Int64},
  {"amdgcn.mfma.i32.16x16x32.i8",         cdna3 | cdna4, Int8,       Int8,       mfma,       32, Int64},
  {"amdgcn.mfma.f32.16x16x8.xf32",        cdna3,         Float32,    Float32,    mfma,        8, Float32, /*isTf32=*/true},
  {"amdgcn.mfma.i32.16x16x16i8",          cdna2,         Int8,       Int8,       mfma,       16, Int32},
  {"amdgcn.mfma.f32.16x16x16f16",         cdna,          Float16,    Float16,    mfma,       16, Float16},
  {"amdgcn.mfma.f32.16x16x16bf16.1k",     cdna,          BFloat16,   BFloat16,   mfma,       16, Int16},
  {"amdgcn.mfma.f32.16x16x4f32",          cdna,          Float32,    Float32,    mfma,        4, Float32},
  {"amdgcn.mfma.f64.16x16x4f64",          cdna,          Float64,    Float64,    mfmaDouble,  4, Float64},

  {"amdgcn.wmma.f32.16x16x16.f16",        rdna3,         Float16,    Float16,    wmma3,      16, Float16},
  {"amdgcn.wmma.f32.16x16x16.bf16",       rdna3,         BFloat16,   BFloat16,   wmma3,      16, Int16},
  {"amdgcn.wmma.i32.16x16x16.iu8",        rdna3,         Int8,       Int8,       wmma3,      16, Int32},
  {"amdgcn.wmma.f32.16x16x16.f16",        rdna4,         Float16,    Float16,    wmma4,      16, Float16},
  {"amdgcn.wmma.f32.16x16x16.bf16",       rdna4,         BFloat16,   BFloat16,   wmma4,      16, Int16},
  {"amdgcn.wmma.i32.16x16x16.iu8",        rdna4,         Int8,       Int8,       wmma4,      16, Int32},
  {"amdgcn.wmma.f32.16x16x16.fp8.fp8",    rdna4,         Float8E4M3, Float8E4M3, wmma4,      16, Int32},
  {"amdgcn.wmma.f32.16x16x16.bf8.fp8",    rdna4,         Float8E4M3, Float8E5M2, wmma4,      16, Int32},
  {"amdgcn.wmma.f32.16x16x16.fp8.bf8",    rdna4,         Float8E5M2, Float8E4M3, wmma4,      16, Int32},
  {"amdgcn.wmma.f32.16x16x16.bf8.bf8",    rdna4,         Float8E5M2, Float8E5M2, wmma4,      16, Int32},

  {"nvvm.mma.m16n8k16.row.col.f32.f32",   ampere,        Float16,    Float16,    mma16,      16, Float16},
  {"nvvm.mma.m16n8k16.row.col.bf16",      ampere,        BFloat16,   BFloat16,   mma16,      16, Int32},
  {"nvvm.mma.m16n8k32.row.col.s8",        ampere,        Int8,       Int8,       mma8,       32, Int32},
  {"nvvm.mma.m16n8k8.row.col.tf32",       ampere,        Float32,    Float32,    mma32,       8, Int32, /*isTf32=*/true},
  {"nvvm.mma.m16n8k8.row.col.f64",        hopper,        Float64,    Float64,    mma32,       8, Float64},
  {"nvvm.mma.m8n8k4.row.col.f64",         ampere,        Float64,    Float64,    mma64,       4, Float64},
};

static constexpr Instruction warpgroupTable[] = {
  {"f32.f16.f16",                         hopper,        Float16,    Float16,    mma16,      16, Int32},
  {"f32.bf16.bf16",                       hopper,        BFloat16,   BFloat16,   mma16,      16, Int32},
  {"s32.s8.s8",                           hopper,        Int8,       Int8,       mma8,       32, Int32},
  {"f32.e4m3.e4m3",                       hopper,        Float8E4M3, Float8E4M3, mma8,       32, Int32},
  {"f32.e4m3.e5m2",                       hopper,        Float8E4M3, Float8E5M2, mma8,       32, Int32},
  {"f32.e5m2.e4m3",                       hopper,        Float8E5M2, Float8E4M3, mma8,       32, Int32},
  {"f32.e5m2.e5m2",                       hopper,        Float8E5M2, Float8E5M2, mma8,       32, Int32},
  {"f32.tf32.tf32",                       hopper,        Float32,    Float32,    mma32,       8, Int32, /*isTf32=*/true},
};
// clang-format on

llvm::ArrayRef<Instruction> matrix::instructions() { return table; }

llvm::ArrayRef<Instruction> matrix::warpgroupInstructions() {
  return warpgroupTable;
}

static unsigned countOuterBits(llvm::StringRef words) {
  return words.count('m') + words.count('n');
}

unsigned Instruction::countOf(const Operand &factor) const {
  return depth >> factor.lanes.count('k') << countOuterBits(factor.registers);
}

unsigned Instruction::sumCount() const {
  return 1 << countOuterBits(operands.sum.registers);
}
