// Inline assembly, with a portable branch beside it.

#include "Harness.h"

namespace kdsl::test {
namespace {

TEST(Assembly, EachVendorsInstructionsBesidePortableCode) {
  AnyArray out = filled(Float64, {70, 3});
  compile(R"(
@kernel
def test(out):
    i = kdsl.global_id(0)
    a, x, wide = uint32(i * 0x01234567), float32(i), i << 40
    if kdsl.chip.vendor == "amd":
        field = kdsl.asm("amd", "v_bfe_u32 $0, $1, 4, $2", uint32, a, uint32(9))
        cube = kdsl.asm("amd", "v_mul_f32 $0, $1, $1\nv_mul_f32 $0, $0, $1", float32, x)
        twice = kdsl.asm("amd", "v_add_f64 $0, $1, $1", float64, float64(wide))
    elif kdsl.chip.vendor == "nvidia":
        field = kdsl.asm("nvidia", "bfe.u32 $0, $1, 4, $2;", uint32, a, uint32(9))
        cube = kdsl.asm("nvidia", "mul.f32 $0, $1, $1; mul.f32 $0, $0, $1;", float32, x)
        twice = kdsl.asm("nvidia", "add.s64 $0, $1, $1;", int64, wide)
    else:
        field, cube, twice = a >> 4 & 511, x * x * x, 2 * wide
    out[i, 0], out[i, 1], out[i, 2] = field, cube, twice
)")[{1, 70}](out);
  expectEach(out, [](int64_t position) {
    int64_t i = position / 3;
    return std::array<int64_t, 3>{uint32_t(i * 0x01234567) >> 4 & 511,
                                  i * i * i, i << 41}[position % 3];
  });
}

TEST(Assembly, AnotherTargetIsAnError) {
  expectRefused(R"(
@kernel
def test(out):
    out[0] = kdsl.asm("sm_70", "mov.u32 $0, 1;", int32)
)",
                {"this assembly is for 'sm_70'", "kdsl.chip.name"});
}

} // namespace
} // namespace kdsl::test
