// The scalar ALU's integers. Its floats share the vector ALU's meanings.

#include "Bind.h"
#include "Numbers.h"

#include "llvm/Support/MathExtras.h"

using namespace kdsl;
using namespace kdsl::emu;
using llvm::StringRef;

namespace {

using Scc = bool &;

struct Semantic {
  const char *names;
  U64 (*compute)(Scc scc, U64 a, U64 b);
  /// A source that the assembly leaves out is the destination's old value.
  Type result, sources[2];
};

template <typename Function, typename R, typename A, typename... B>
constexpr Semantic describe(const char *names, R (*)(Scc, A, B...)) {
  auto compute = [](Scc scc, U64 a, U64 b) -> U64 {
    if constexpr (std::is_void_v<R>)
      return Function()(scc, A(a), B(b)...), 0;
    else
      return Function()(scc, A(a), B(b)...);
  };
  return {names, compute, typeOf<R>, {typeOf<A>, typeOf<B>...}};
}

template <typename Function>
constexpr Semantic op(const char *names, Function function) {
  return describe<Function>(names, +function);
}

/// Most instructions set SCC to whether their result is non-zero.
template <typename T>
T test(Scc scc, T result) {
  scc = result != 0;
  return result;
}

/// Wraps `exact`, and sets SCC to whether that changed it.
template <typename T>
T wrap(Scc scc, I64 exact) {
  scc = exact != T(exact);
  return exact;
}

template <typename T>
T field(Scc scc, T value, U32 where) {
  return test(scc, extractBits(value, where, where >> 16 & 127));
}

// clang-format off
constexpr Semantic semantics[] = {
  op("s_mov_b32", [](Scc, U32 a) { return a; }),
  op("s_mov_b64", [](Scc, U64 a) { return a; }),
  op("s_movk_i32 s_sext_i32_i16", [](Scc, I16 a) { return I32(a); }),
  op("s_sext_i32_i8", [](Scc, I32 a) { return extractBits(a, 0, 8); }),
  op("s_cselect_b32 s_cmov_b32", [](Scc s, U32 a, U32 b) { return s ? a : b; }),
  op("s_cselect_b64 s_cmov_b64", [](Scc s, U64 a, U64 b) { return s ? a : b; }),
  op("s_cmovk_i32", [](Scc s, I16 k, I32 d) { return s ? k : d; }),

  op("s_add_u32 s_add_co_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) + b); }),
  op("s_sub_u32 s_sub_co_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) - b); }),
  op("s_addc_u32 s_add_co_ci_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) + b + s); }),
  op("s_subb_u32 s_sub_co_ci_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) - b - s); }),
  op("s_add_i32 s_add_co_i32", [](Scc s, I32 a, I32 b) { return wrap<I32>(s, I64(a) + b); }),
  op("s_sub_i32 s_sub_co_i32", [](Scc s, I32 a, I32 b) { return wrap<I32>(s, I64(a) - b); }),
  op("s_add_nc_u64", [](Scc, U64 a, U64 b) { return a + b; }),
  op("s_sub_nc_u64", [](Scc, U64 a, U64 b) { return a - b; }),
  op("s_addk_i32 s_addk_co_i32", [](Scc s, I16 k, I32 d) { return wrap<I32>(s, I64(d) + k); }),
  op("s_lshl1_add_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) * 2 + b); }),
  op("s_lshl2_add_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) * 4 + b); }),
  op("s_lshl3_add_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) * 8 + b); }),
  op("s_lshl4_add_u32", [](Scc s, U32 a, U32 b) { return wrap<U32>(s, I64(a) * 16 + b); }),
  op("s_mul_i32", [](Scc, U32 a, U32 b) { return a * b; }),
  op("s_mul_u64", [](Scc, U64 a, U64 b) { return a * b; }),
  op("s_mulk_i32", [](Scc, I16 k, U32 d) { return d * k; }),
  op("s_mul_hi_u32", [](Scc, U32 a, U32 b) { return U32(U64(a) * b >> 32); }),
  op("s_mul_hi_i32", [](Scc, I32 a, I32 b) { return I32(I64(a) * b >> 32); }),
  op("s_abs_i32", [](Scc s, I32 a) { return test<U32>(s, std::abs(I64(a))); }),
  op("s_absdiff_i32", [](Scc s, U32 a, U32 b) { return test<U32>(s, std::abs(I64(I32(a - b)))); }),
  op("s_min_i32", [](Scc s, I32 a, I32 b) { s = a < b; return min(a, b); }),
  op("s_min_u32", [](Scc s, U32 a, U32 b) { s = a < b; return min(a, b); }),
  op("s_max_i32", [](Scc s, I32 a, I32 b) { s = a > b; return max(a, b); }),
  op("s_max_u32", [](Scc s, U32 a, U32 b) { s = a > b; return max(a, b); }),

  op("s_not_b32", [](Scc s, U32 a) { return test(s, ~a); }),
  op("s_not_b64", [](Scc s, U64 a) { return test(s, ~a); }),
  op("s_lshl_b32", [](Scc s, U32 a, U32 n) { return test(s, a << n % 32); }),
  op("s_lshl_b64", [](Scc s, U64 a, U32 n) { return test(s, a << n % 64); }),
  op("s_lshr_b32", [](Scc s, U32 a, U32 n) { return test(s, a >> n % 32); }),
  op("s_lshr_b64", [](Scc s, U64 a, U32 n) { return test(s, a >> n % 64); }),
  op("s_ashr_i32", [](Scc s, I32 a, U32 n) { return test(s, a >> n % 32); }),
  op("s_ashr_i64", [](Scc s, I64 a, U32 n) { return test(s, a >> n % 64); }),
  op("s_bfe_u32", [](Scc s, U32 a, U32 where) { return field(s, a, where); }),
  op("s_bfe_i32", [](Scc s, I32 a, U32 where) { return field(s, a, where); }),
  op("s_bfe_u64", [](Scc s, U64 a, U32 where) { return field(s, a, where); }),
  op("s_bfe_i64", [](Scc s, I64 a, U32 where) { return field(s, a, where); }),
  op("s_bfm_b32", [](Scc, U32 width, U32 n) { return ((1u << width % 32) - 1) << n % 32; }),
  op("s_bfm_b64", [](Scc, U32 width, U32 n) { return ((U64(1) << width % 64) - 1) << n % 64; }),
  op("s_brev_b32", [](Scc, U32 a) { return llvm::reverseBits(a); }),
  op("s_brev_b64", [](Scc, U64 a) { return llvm::reverseBits(a); }),
  op("s_bcnt0_i32_b32", [](Scc s, U32 a) { return test(s, std::popcount(~a)); }),
  op("s_bcnt0_i32_b64", [](Scc s, U64 a) { return test(s, std::popcount(~a)); }),
  op("s_bcnt1_i32_b32", [](Scc s, U32 a) { return test(s, std::popcount(a)); }),
  op("s_bcnt1_i32_b64", [](Scc s, U64 a) { return test(s, std::popcount(a)); }),
  op("s_ff0_i32_b32", [](Scc, U32 a) { return trailingZeros(~a); }),
  op("s_ff0_i32_b64", [](Scc, U64 a) { return trailingZeros(~a); }),
  op("s_ff1_i32_b32 s_ctz_i32_b32", [](Scc, U32 a) { return trailingZeros(a); }),
  op("s_ff1_i32_b64 s_ctz_i32_b64", [](Scc, U64 a) { return trailingZeros(a); }),
  op("s_flbit_i32_b32 s_clz_i32_u32", [](Scc, U32 a) { return leadingZeros(a); }),
  op("s_flbit_i32_b64 s_clz_i32_u64", [](Scc, U64 a) { return leadingZeros(a); }),
  op("s_flbit_i32 s_cls_i32", [](Scc, I32 a) { return leadingSignBits(a); }),
  op("s_flbit_i32_i64 s_cls_i32_i64", [](Scc, I64 a) { return leadingSignBits(a); }),
  op("s_bitset0_b32", [](Scc, U32 n, U32 d) { return d & ~(1u << n % 32); }),
  op("s_bitset0_b64", [](Scc, U32 n, U64 d) { return d & ~(U64(1) << n % 64); }),
  op("s_bitset1_b32", [](Scc, U32 n, U32 d) { return d | 1u << n % 32; }),
  op("s_bitset1_b64", [](Scc, U32 n, U64 d) { return d | U64(1) << n % 64; }),
  op("s_bitcmp0_b32", [](Scc s, U32 a, U32 n) { s = ~a >> n % 32 & 1; }),
  op("s_bitcmp0_b64", [](Scc s, U64 a, U32 n) { s = ~a >> n % 64 & 1; }),
  op("s_bitcmp1_b32", [](Scc s, U32 a, U32 n) { s = a >> n % 32 & 1; }),
  op("s_bitcmp1_b64", [](Scc s, U64 a, U32 n) { s = a >> n % 64 & 1; }),
  op("s_pack_ll_b32_b16", [](Scc, U32 a, U32 b) { return (a & 0xffff) | b << 16; }),
  op("s_pack_lh_b32_b16", [](Scc, U32 a, U32 b) { return (a & 0xffff) | (b & 0xffff0000); }),
  op("s_pack_hl_b32_b16", [](Scc, U32 a, U32 b) { return a >> 16 | b << 16; }),
  op("s_pack_hh_b32_b16", [](Scc, U32 a, U32 b) { return a >> 16 | (b & 0xffff0000); }),
};
// clang-format on

/// The stem of a logic instruction, such as s_and_b32 or s_and_saveexec_b64.
struct Logic {
  const char *names;
  U64 (*compute)(U64 a, U64 b);
};

constexpr Logic logic[] = {
    {"s_and", [](U64 a, U64 b) { return a & b; }},
    {"s_or", [](U64 a, U64 b) { return a | b; }},
    {"s_xor", [](U64 a, U64 b) { return a ^ b; }},
    {"s_nand", [](U64 a, U64 b) { return ~(a & b); }},
    {"s_nor", [](U64 a, U64 b) { return ~(a | b); }},
    {"s_xnor", [](U64 a, U64 b) { return ~(a ^ b); }},
    {"s_andn1 s_and_not0", [](U64 a, U64 b) { return ~a & b; }},
    {"s_andn2 s_and_not1", [](U64 a, U64 b) { return a & ~b; }},
    {"s_orn1 s_or_not0", [](U64 a, U64 b) { return ~a | b; }},
    {"s_orn2 s_or_not1", [](U64 a, U64 b) { return a | ~b; }}};

} // namespace

static Action bindArithmetic(Assembly &assembly) {
  static const Table<Semantic> table(semantics);
  const Semantic *semantic = table.find(assembly.mnemonic);
  if (!semantic)
    return nullptr;
  unsigned next = 0;
  auto take = [&](Type type) {
    if (type == Type::None)
      return Operand();
    return assembly.typed(next < assembly.operandCount() ? next++ : 0, type);
  };
  Operand result = take(semantic->result);
  Operand a = take(semantic->sources[0]), b = take(semantic->sources[1]);
  return [compute = semantic->compute, result, a, b](Wave &wave) {
    result.write(wave, compute(wave.scc, a.read(wave), b.read(wave)));
  };
}

static Action bindLogic(Assembly &assembly) {
  static const Table<Logic> table(logic);
  auto [stem, width] = assembly.mnemonic.rsplit('_');
  bool savesExec = stem.consume_back("_saveexec");
  bool setsExec = savesExec || stem.consume_back("_wrexec");
  const Logic *entry = table.find(stem);
  if (!entry)
    return nullptr;

  bool wide = width == "b64";
  Type type = wide ? Type::U64 : Type::B32;
  Operand result = assembly.typed(0, type), a = assembly.typed(1, type);
  Operand b = setsExec ? Operand::scalar(sgpr::exec, 1 + wide)
                       : assembly.typed(2, type);
  return [=, compute = entry->compute](Wave &wave) {
    U64 old = b.read(wave), value = compute(a.read(wave), old);
    wave.scc = wide ? value : U32(value);
    if (setsExec)
      b.write(wave, value);
    result.write(wave, savesExec ? old : value);
  };
}

template <typename T>
static Action compare(Assembly &assembly, U32 condition, bool immediate) {
  Operand a = assembly.typed(0, typeOf<T>), b = assembly.typed(1, typeOf<T>);
  if (immediate)
    b.value = extractBits(T(b.value), 0, 16);
  return [=](Wave &wave) {
    wave.scc = relate<T>(a.read(wave), b.read(wave)) & condition;
  };
}

static Action bindCompare(Assembly &assembly) {
  StringRef name = assembly.mnemonic;
  bool immediate = name.consume_front("s_cmpk_");
  if (!immediate && !name.consume_front("s_cmp_"))
    return nullptr;
  auto [relation, type] = name.split('_');
  auto bind = type == "i32"   ? compare<I32>
              : type == "u32" ? compare<U32>
              : type == "u64" ? compare<U64>
                              : nullptr;
  std::optional<U32> condition = parseCondition(relation);
  return bind && condition ? bind(assembly, *condition, immediate) : nullptr;
}

/// s_movrels and s_movreld add M0 to the number of one register. As in the
/// hardware, a source out of range is s0, and such a write is dropped.
static Action bindRelativeMove(Assembly &assembly) {
  auto [stem, width] = assembly.mnemonic.rsplit('_');
  bool movesSource = stem == "s_movrels";
  if (!movesSource && stem != "s_movreld")
    return nullptr;
  Type type = width == "b64" ? Type::U64 : Type::B32;
  return [movesSource, result = assembly.typed(0, type),
          source = assembly.typed(1, type)](Wave &wave) {
    Operand to = result, from = source, &moved = movesSource ? from : to;
    U64 index = U64(moved.index) + wave.sgprs[sgpr::m0];
    bool inRange = index + moved.words <= sgpr::vcc;
    moved.index = inRange ? index : 0;
    if (inRange || movesSource)
      to.write(wave, from.read(wave));
  };
}

Action emu::bindScalar(Assembly &assembly) {
  for (auto group : {bindArithmetic, bindLogic, bindCompare, bindRelativeMove})
    if (Action action = group(assembly))
      return action;
  return nullptr;
}
