// Shared memory serves a wave's access in *phases* of a few lanes. Two lanes of
// one phase conflict if they want different words of one bank.
//
// An address is, from its lowest bits on: the place in one access, the bank,
// and the row of banks. The writer's first lanes get the bank bits, so it has
// no conflicts. Each higher bit may also flip bank bits, which is the
// *swizzle*. We choose those flips so that the lanes of a reader's phase reach
// every bank.

#include "Storage.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

SmallVector<uint32_t> Storage::placesOf(ArrayRef<Index> bits) const {
  return llvm::map_to_vector(bits, [&](Index bit) { return placeOf(bit); });
}

Storage Storage::transposed() const {
  Storage result{matrix::transposed(run)};
  std::ranges::rotate_copy(places, places.begin() + 16, result.places.begin());
  return result;
}

/// Each bit of an index has a highest bit of the place to itself.
Index Storage::indexAt(uint32_t place) const {
  Index index = 0;
  while (place) {
    const uint32_t *found = std::ranges::find(places, std::bit_floor(place),
                                              std::bit_floor<uint32_t>);
    index ^= 1 << (found - places.data());
    place ^= *found;
  }
  return index;
}

/// The lanes that read in the same phase as lane 0 are the exclusive ors of
/// these. There are as many as the access has bank bits. The CDNA ones are from
/// AMD's blog on bank conflicts, and from table 5 of the HipKittens paper.
static SmallVector<unsigned> getPhase(const Chip &chip, unsigned bytes) {
  bool has64Banks = chip.matrixCores == Chip::MatrixCores::Cdna4;
  if (bytes == 16 && chip.vendor == Chip::Vendor::AMD && chip.generation < 12)
    return has64Banks ? SmallVector<unsigned>{1, 2, 12, 20}
                      : SmallVector<unsigned>{1, 2, 20};
  SmallVector<unsigned> lanes = {1, 2, 4, 8, 16};
  lanes.resize(llvm::Log2_32((has64Banks && bytes == 8 ? 256 : 128) / bytes));
  return lanes;
}

/// `differences` are the indices by which the lanes of a phase differ. Makes
/// their banks independent, by flips on the bits in `free`.
static void swizzle(Storage &storage, ArrayRef<Index> differences, Index free,
                    unsigned bankShift) {
  // Gaussian elimination gives each difference a free bit of its own, or none.
  SmallVector<std::pair<Index, Index>> pivots;
  SmallVector<Index> fixed;
  for (Index difference : differences) {
    for (auto [pivot, earlier] : pivots)
      difference ^= difference & pivot ? earlier : 0;
    if (Index own = difference & free)
      pivots.emplace_back(std::bit_floor(own), difference);
    else
      fixed.push_back(difference);
  }

  unsigned banks = 1 << differences.size();
  auto bankOf = [&](Index index) {
    return (storage.placeOf(index) >> bankShift) % banks;
  };
  llvm::SmallSetVector<unsigned, 32> reached;
  reached.insert(0);
  auto reach = [&](unsigned bank) {
    for (size_t i = 0, count = reached.size(); i < count; ++i)
      reached.insert(reached[i] ^ bank);
  };
  for (Index difference : fixed)
    reach(bankOf(difference));
  // An earlier difference may hold a later one's pivot, but not the reverse.
  for (auto [pivot, difference] : llvm::reverse(pivots)) {
    unsigned flip = 0;
    while (reached.contains(bankOf(difference) ^ flip))
      ++flip;
    storage.places[std::countr_zero(pivot)] ^= flip << bankShift;
    reach(bankOf(difference));
  }
}

Storage Storage::arrange(const Layout &writer, const Reader &reader,
                         mlir::Type element, const Machine &machine) {
  Storage storage{
      prefixWithin(reader.run, writer.registers(), machine.runBits(element))};
  llvm::SmallSetVector<Index, 32> order(llvm::from_range, storage.run);
  // The CPU loads a vector at once where the lanes' places are consecutive.
  if (!machine.isNative())
    order.insert_range(
        ArrayRef(reader.layout.items).take_front(machine.laneBits));
  order.insert_range(writer.items);
  order.insert_range(bitsOf(writer.shape));
  order.remove(0);
  for (auto [position, bit] : llvm::enumerate(order))
    storage.places[std::countr_zero(bit)] = 1 << position;
  if (!machine.isNative())
    return storage;

  unsigned bytes = std::max(bytesOf(element) << storage.run.size(), 4U);
  unsigned bankShift = llvm::Log2_32(bytes / bytesOf(element));
  SmallVector<Index> differences;
  for (unsigned lane : getPhase(machine.chip, bytes))
    differences.push_back(spread(reader.layout.items, lane));
  if (size_t firstFree = bankShift + differences.size();
      firstFree < order.size())
    swizzle(storage, differences,
            unite(order.getArrayRef().drop_front(firstFree)), bankShift);
  return storage;
}

Storage Storage::swizzled(ArrayRef<Index> order, Index lineBits,
                          mlir::Type element) {
  unsigned runBits = llvm::Log2_32(16 / bytesOf(element)),
           fullPanelBits = llvm::Log2_32(panelBytes / bytesOf(element));
  Bits panel = prefixWithin(order, lineBits, fullPanelBits);
  llvm::SmallSetVector<Index, 32> sorted(llvm::from_range, panel);
  sorted.insert_range(llvm::make_filter_range(
      order, [&](Index bit) { return !(bit & lineBits); }));
  sorted.insert_range(order);

  Storage storage{prefixWithin(panel, lineBits, runBits)};
  for (auto [position, bit] : llvm::enumerate(sorted)) {
    size_t flipped = position - fullPanelBits + runBits;
    bool flips = position >= fullPanelBits && flipped < panel.size();
    storage.places[std::countr_zero(bit)] =
        1 << position | (flips ? 1 << flipped : 0);
  }
  return storage;
}
