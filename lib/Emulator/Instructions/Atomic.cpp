// Atomics on global memory, buffers and LDS. Lanes act in ascending order.

#include "Address.h"
#include "Bind.h"
#include "Numbers.h"

#include <cstring>

using namespace kdsl;
using namespace kdsl::emu;
using llvm::StringRef;

namespace {

struct Atomic {
  /// What follows "ds_" or a prefix such as "global_atomic_", less any "_rtn".
  const char *names;
  /// The new value, from the old one and the instruction's data.
  U64 (*update)(U64 old, U64 data, U64 second);
  unsigned words, dataCount;
};

template <auto function, typename T, typename... Second>
constexpr Atomic describe(const char *names, T (*)(T, T, Second...)) {
  auto update = [](U64 old, U64 data, U64 second) -> U64 {
    return toBits(function(fromBits<T>(old), fromBits<T>(data),
                           fromBits<Second>(second)...));
  };
  return {names, update, sizeof(T) / 4, 1 + sizeof...(Second)};
}
template <auto function>
constexpr Atomic op(const char *names) {
  return describe<function>(names, function);
}

template <typename T>
T exchange(T, T x) {
  return x;
}
template <typename T>
T add(T old, T x) {
  return old + x;
}
template <typename T>
T subtract(T old, T x) {
  return old - x;
}
template <typename T>
T subtractFrom(T old, T x) {
  return x - old;
}
template <typename T>
T bitAnd(T old, T x) {
  return old & x;
}
template <typename T>
T bitOr(T old, T x) {
  return old | x;
}
template <typename T>
T bitXor(T old, T x) {
  return old ^ x;
}
template <typename T>
T maskOr(T old, T mask, T x) {
  return (old & ~mask) | x;
}
template <typename T>
T increment(T old, T limit) {
  return old >= limit ? 0 : old + 1;
}
template <typename T>
T decrement(T old, T limit) {
  return old == 0 || old > limit ? limit : old - 1;
}
template <typename T>
T swapIf(T old, T x, T expected) {
  return old == expected ? x : old;
}
/// Before RDNA 3, LDS takes a compare-and-swap's operands the other way round.
template <typename T>
T ifSwap(T old, T expected, T x) {
  return swapIf(old, x, expected);
}

U32 subtractClamped(U32 old, U32 x) { return old < x ? 0 : old - x; }
U32 subtractIfEnough(U32 old, U32 x) { return old < x ? old : old - x; }

U16 addF16(U16 a, U16 b) {
  return toBits(add(fromBits<F16>(a), fromBits<F16>(b)));
}
U16 addBF16(U16 a, U16 b) {
  return U16(roundToBF16(widen(BF16(a)) + widen(BF16(b))));
}
template <U16 (*function)(U16, U16)>
U32 packed(U32 old, U32 x) {
  return function(old, x) | U32(function(old >> 16, x >> 16)) << 16;
}

// clang-format off
constexpr Atomic atomics[] = {
  op<exchange<U32>>("swap swap_b32 wrxchg_b32 storexchg_b32"),
  op<exchange<U64>>("swap_x2 swap_b64 wrxchg_b64 storexchg_b64"),
  op<swapIf<U32>>("cmpswap cmpswap_b32 cmpstore_b32"), op<ifSwap<U32>>("cmpst_b32"),
  op<swapIf<U64>>("cmpswap_x2 cmpswap_b64 cmpstore_b64"), op<ifSwap<U64>>("cmpst_b64"),
  op<add<U32>>("add add_u32"), op<add<U64>>("add_x2 add_u64"),
  op<subtract<U32>>("sub sub_u32"), op<subtract<U64>>("sub_x2 sub_u64"),
  op<subtractFrom<U32>>("rsub_u32"), op<subtractFrom<U64>>("rsub_u64"),
  op<subtractClamped>("csub csub_u32 sub_clamp_u32"), op<subtractIfEnough>("cond_sub_u32"),
  op<min<I32>>("smin min_i32"), op<min<I64>>("smin_x2 min_i64"),
  op<min<U32>>("umin min_u32"), op<min<U64>>("umin_x2 min_u64"),
  op<max<I32>>("smax max_i32"), op<max<I64>>("smax_x2 max_i64"),
  op<max<U32>>("umax max_u32"), op<max<U64>>("umax_x2 max_u64"),
  op<bitAnd<U32>>("and and_b32"), op<bitAnd<U64>>("and_x2 and_b64"),
  op<bitOr<U32>>("or or_b32"), op<bitOr<U64>>("or_x2 or_b64"),
  op<bitXor<U32>>("xor xor_b32"), op<bitXor<U64>>("xor_x2 xor_b64"),
  op<maskOr<U32>>("mskor_b32"), op<maskOr<U64>>("mskor_b64"),
  op<increment<U32>>("inc inc_u32"), op<increment<U64>>("inc_x2 inc_u64"),
  op<decrement<U32>>("dec dec_u32"), op<decrement<U64>>("dec_x2 dec_u64"),
  op<add<F32>>("add_f32"), op<add<F64>>("add_f64"),
  op<min<F32>>("fmin min_f32"), op<min<F64>>("fmin_x2 min_f64"),
  op<max<F32>>("fmax max_f32"), op<max<F64>>("fmax_x2 max_f64"),
  op<minNumber<F32>>("min_num_f32"), op<minNumber<F64>>("min_num_f64"),
  op<maxNumber<F32>>("max_num_f32"), op<maxNumber<F64>>("max_num_f64"),
  op<packed<addF16>>("pk_add_f16"), op<packed<addBF16>>("pk_add_bf16"),
};
// clang-format on

} // namespace

static void execute(Wave &wave, const Atomic &atomic, const Address &address,
                    const Operand &result, const Operand &data,
                    const Operand &second) {
  unsigned bytes = 4 * atomic.words;
  Places places;
  LaneMask inRange = address.locate(wave, bytes, bytes, places);
  for (unsigned word = 0; word < result.words; ++word)
    wave.write(result.index + word, {}, wave.exec() & ~inRange);
  forEachLane(inRange, [&](unsigned lane) {
    U64 old = 0;
    std::memcpy(&old, places[lane], bytes);
    U64 updated =
        atomic.update(old, data.read(wave, lane), second.read(wave, lane));
    std::memcpy(places[lane], &updated, bytes);
    wave.group->changes += updated != old;
    for (unsigned word = 0; word < result.words; ++word)
      wave.vgprs[result.index + word][lane] = old >> 32 * word;
  });
}

/// A buffer's atomic has no operand for its result. A modifier asks for that,
/// and it replaces the data.
static bool takeReturn(Assembly &assembly) {
  std::optional<StringRef> hint = assembly.take("th");
  return assembly.take("glc") || assembly.take("sc0") ||
         (hint && hint->ends_with("_RETURN"));
}

Action emu::bindAtomic(Assembly &assembly) {
  static const Table<Atomic> table(atomics);
  StringRef name = assembly.mnemonic;
  std::optional<Space> space = consumeSpace(name);
  bool shared = space == Space::Shared;
  if (!space || (!shared && !name.consume_front("atomic_")))
    return nullptr;
  auto [operation, type] = name.split("_rtn");
  const Atomic *atomic = table.find((operation + type).str());
  if (!atomic)
    return nullptr;

  bool buffered = space == Space::Buffer;
  bool returns =
      shared     ? !type.empty()
      : buffered ? takeReturn(assembly)
                 : assembly.operandCount() == (space == Space::Flat ? 3 : 4);
  unsigned words = atomic->words;
  auto registers = [&](unsigned index) {
    return Operand{Operand::Kind::Vector, uint16_t(index), uint16_t(words)};
  };
  Address address(assembly, *space, buffered || returns);
  // LDS has an operand for each datum; the others put both in one.
  Operand data = registers(assembly.vectors(
      buffered ? 0 : returns + 1, shared ? words : words * atomic->dataCount));
  Operand result, second;
  if (returns)
    result = buffered ? data : registers(assembly.vectors(0, words));
  if (atomic->dataCount == 2)
    second = registers(shared ? assembly.vectors(returns + 2, words)
                              : data.index + words);
  return [=](Wave &wave) {
    execute(wave, *atomic, address, result, data, second);
  };
}
