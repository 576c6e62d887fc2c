// Loads and stores.

#include "Address.h"
#include "Bind.h"
#include "Numbers.h"

#include <cstring>

using namespace kdsl;
using namespace kdsl::emu;
using llvm::StringRef;

namespace {

/// Where in a register a value of under 32 bits lives. With "d16" it takes a
/// half, and a load leaves the other half alone.
enum class Half { Whole, Low, High };

/// These move `words` of T between each active lane's place and the registers
/// from `index` on.
template <typename T, unsigned words>
void load(Wave &wave, const Places &places, unsigned index, Half half) {
  Row *rows = &wave.vgprs[index];
  unsigned shift = half == Half::High ? 16 : 0;
  U32 written = half == Half::Whole ? UINT32_MAX : 0xffffu << shift;
  forEachLane(wave.exec(), [&](size_t lane) {
    T values[words];
    std::memcpy(values, places[lane], sizeof values);
    for (unsigned word = 0; word < words; ++word) {
      U32 &bits = rows[word][lane], value = I32(values[word]);
      bits = sizeof(T) == 4 ? value
                            : (value << shift & written) | (bits & ~written);
    }
  });
}

template <typename T, unsigned words>
void store(Wave &wave, const Places &places, unsigned index, Half half) {
  const Row *rows = &wave.vgprs[index];
  unsigned shift = half == Half::High ? 16 : 0;
  U32 difference = 0;
  forEachLane(wave.exec(), [&](size_t lane) {
    for (unsigned word = 0; word < words; ++word) {
      std::byte *place = places[lane] + word * sizeof(T);
      T old, value = rows[word][lane] >> shift;
      std::memcpy(&old, place, sizeof old);
      std::memcpy(place, &value, sizeof value);
      difference |= old ^ value;
    }
  });
  wave.group->changes += difference != 0;
}

/// What a mnemonic's suffix says is moved.
struct Datum {
  const char *names;
  unsigned bytes, words;
  void (*load)(Wave &, const Places &, unsigned index, Half);
  void (*store)(Wave &, const Places &, unsigned index, Half);
};

template <typename T, unsigned words = 1>
constexpr Datum datum(const char *names) {
  return {names, words * sizeof(T), words, load<T, words>, store<T, words>};
}

constexpr Datum data[] = {datum<uint8_t>("ubyte byte u8 b8"),
                          datum<int8_t>("sbyte i8"),
                          datum<U16>("ushort short u16 b16"),
                          datum<I16>("sshort i16"),
                          datum<U32>("dword b32"),
                          datum<U32, 2>("dwordx2 b64"),
                          datum<U32, 3>("dwordx3 b96"),
                          datum<U32, 4>("dwordx4 b128")};

/// The parts of a mnemonic such as ds_read2st64_b32 or flat_load_d16_hi_u8.
struct Transfer {
  bool loads = false;
  const Datum *datum = nullptr;
  Half half = Half::Whole;
  /// LDS can move two data at once, at offsets counted in units of `stride`
  /// data. Zero for a single datum.
  unsigned stride = 0;

  void move(Wave &wave, const Places &places, unsigned index) const {
    (loads ? datum->load : datum->store)(wave, places, index, half);
  }
};

} // namespace

static std::optional<Transfer> parseTransfer(StringRef name) {
  static const Table<Datum> table(data);
  Transfer transfer;
  transfer.loads = name.consume_front("load") || name.consume_front("read");
  if (!transfer.loads && !name.consume_front("store") &&
      !name.consume_front("write"))
    return std::nullopt;
  if (name.consume_front("2") || name.consume_front("_2addr"))
    transfer.stride =
        name.consume_front("st64") || name.consume_front("_stride64") ? 64 : 1;
  if (!name.consume_front("_"))
    return std::nullopt;
  if (name.consume_front("d16_hi_") || name.consume_back("_d16_hi"))
    transfer.half = Half::High;
  else if (name.consume_front("d16_") || name.consume_back("_d16"))
    transfer.half = Half::Low;
  transfer.datum = table.find(name);
  return transfer.datum ? std::optional(transfer) : std::nullopt;
}

static Action bindSingle(Assembly &assembly, Space space, Transfer transfer) {
  bool dataFirst = transfer.loads || space == Space::Buffer;
  Address address(assembly, space, dataFirst);
  unsigned index = assembly.vectors(!dataFirst, transfer.datum->words);
  return [=](Wave &wave) {
    Places places;
    address.locate(wave, transfer.datum->bytes, 1, places);
    transfer.move(wave, places, index);
  };
}

static Action bindDouble(Assembly &assembly, Transfer transfer) {
  unsigned bytes = transfer.datum->bytes, words = transfer.datum->words;
  Address first(assembly, Space::Shared, transfer.loads), second = first;
  int64_t unit = transfer.stride * bytes;
  first.offset = unit * assembly.takeNumber("offset0").value_or(0);
  second.offset = unit * assembly.takeNumber("offset1").value_or(0);
  unsigned firstIndex = transfer.loads ? assembly.vectors(0, 2 * words)
                                       : assembly.vectors(1, words);
  unsigned secondIndex =
      transfer.loads ? firstIndex + words : assembly.vectors(2, words);
  return [=](Wave &wave) {
    // A load may overwrite the register that holds the address.
    Places firstPlaces, secondPlaces;
    first.locate(wave, bytes, 1, firstPlaces);
    second.locate(wave, bytes, 1, secondPlaces);
    transfer.move(wave, firstPlaces, firstIndex);
    transfer.move(wave, secondPlaces, secondIndex);
  };
}

/// The compiler widens a scalar load to a power of two where the address is
/// aligned to that, which cannot fault on a GPU. So a load that is aligned to
/// its size need only start in bounds; the rest of it reads as poison.
static void loadScalars(Wave &wave, const Operand &result, uint64_t address) {
  const Memory &memory = wave.group->memory;
  uint64_t bytes = 4 * result.words;
  Region region = memory.near(address);
  if (!region.contains(address, address % bytes ? bytes : 1))
    throw Fault{"stray access of " + memory.describeStray(address, bytes)};
  if (address % 4)
    throw Fault{"the address of a scalar load is not aligned to 4 bytes"};
  std::byte *place = region.at(address);
  bytes = std::min(bytes, region.start + region.size - address);
  wave.observe(1, {&place, 1}, bytes);
  std::fill_n(&wave.sgprs[result.index], result.words, poison);
  std::memcpy(&wave.sgprs[result.index], place, bytes);
}

static Action bindScalarLoad(Assembly &assembly) {
  Operand result = assembly.operand(0), base = assembly.typed(1, Type::U64);
  Operand distance = assembly.typed(2, Type::B32);
  int64_t offset = assembly.takeNumber("offset").value_or(0);
  assembly.takeCachePolicy();
  if (!result.words)
    return nullptr;
  return [=](Wave &wave) {
    loadScalars(wave, result, base.read(wave) + distance.read(wave) + offset);
  };
}

Action emu::bindTransfer(Assembly &assembly) {
  StringRef name = assembly.mnemonic;
  if (name.starts_with("s_load_"))
    return bindScalarLoad(assembly);
  std::optional<Space> space = consumeSpace(name);
  std::optional<Transfer> transfer = parseTransfer(name);
  if (!space || !transfer)
    return nullptr;
  return transfer->stride ? bindDouble(assembly, *transfer)
                          : bindSingle(assembly, *space, *transfer);
}
