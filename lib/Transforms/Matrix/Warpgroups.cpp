// Products by wgmma. See "Asynchronous Warpgroup Level Matrix
// Multiply-Accumulate Instructions" in the PTX manual.

#include "Operations.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

namespace {
/// A factor in `Storage::swizzled`, as one warpgroup sees it.
class SharedFactor {
public:
  /// `inner` is the summed axis.
  SharedFactor(GroupBuilder &b, const Stored &stored, const Layout &sum,
               Index inner);

  /// The descriptor of the part that starts at `first`, less `address`.
  int64_t describe(Index first) const {
    return layout + stored.storage.placeOf(first) * bytes / 16;
  }

  Value address;
  bool isTransposed;

private:
  const Stored &stored;
  unsigned bytes;
  uint64_t layout;
};
} // namespace

SharedFactor::SharedFactor(GroupBuilder &b, const Stored &stored,
                           const Layout &sum, Index inner)
    : stored(stored), bytes(bytesOf(stored.element)) {
  const Storage &storage = stored.storage;
  Index along = storage.run.front();
  isTransposed = !(along & inner);
  uint64_t pitch = std::bit_floor(storage.placeOf(transposed(along))) * bytes,
           nextPanel = storage.placeOf(along * (pitch / bytes)) * bytes,
           swizzle = 8 - std::countr_zero(pitch);
  layout = nextPanel / 16 << 16 | 8 * pitch / 16 << 32 | swizzle << 62;

  // The instruction itself tells the waves of a warpgroup apart.
  Bits items = sum.within(~inner).items;
  std::fill_n(items.begin(), warpgroupBits, 0);
  Offset own = b.spreadWave(
      storage.placesOf(ArrayRef(items).drop_front(b.machine.laneBits)));
  address = b.advance(stored.address, own.value, bytes);
}

static Values await(GroupBuilder &b, ValueRange sums) {
  return ir::WarpgroupWaitOp::create(b, sums.getTypes(), 0, sums).getResults();
}

Fragment matrix::awaitSums(GroupBuilder &b, const Fragment &sum) {
  Values ready =
      await(b, llvm::map_to_vector(subsetsOf(sum.layout.registers()),
                                   [&](Index index) { return sum.at(index); }));
  Value *next = ready.begin();
  return Fragment::tabulate(sum.layout, [&](Index) { return *next++; });
}

static bool isZero(Value value) {
  return matchPattern(value, m_PosZeroFloat()) || matchPattern(value, m_Zero());
}

Fragment
matrix::multiplyOnWarpgroups(GroupBuilder &b, const Product &product,
                             const std::variant<Stored, Elements> &left,
                             const Stored &right, Fragment sum,
                             function_ref<Values(ValueRange)> beforeChain) {
  const Instruction &instruction = *product.instruction;
  bool addsApart = right.element.isFloat(8);
  Bits ofSum = product.sumRegisters(), ofLeft = product.leftRegisters();
  Index columns = sum.layout.registers() & product.chainColumns;
  llvm::append_range(ofSum, bitsOf(columns & ~unite(ofSum)));
  std::string name =
      llvm::formatv("m64n{0}k{1}.{2}", 4 << std::popcount(columns),
                    instruction.depth, instruction.name);

  std::optional<SharedFactor> sharedLeft;
  if (const auto *stored = std::get_if<Stored>(&left))
    sharedLeft.emplace(b, *stored, sum.layout, columnBits);
  SharedFactor sharedRight(b, right, sum.layout, rowBits);

  auto emitChain = [&](Index block, ArrayRef<Index> steps, ValueRange initial) {
    Values words;
    SmallVector<int64_t> leftSteps, rightSteps;
    for (Index k : steps) {
      Index first = (block & rowBits) | k;
      if (sharedLeft)
        leftSteps.push_back(sharedLeft->describe(first));
      else
        words.append(packFactor(b, instruction, std::get<Elements>(left), first,
                                ofLeft));
      rightSteps.push_back(
          sharedRight.describe(transposed(k) | (block & columnBits)));
    }
    llvm::append_range(words, initial);
    Values ready = beforeChain(words);
    return ir::WarpgroupMmaOp::create(
               b, SmallVector(1 << ofSum.size(), sum.at(0).getType()), name,
               ValueRange(ready).drop_back(initial.size()),
               sharedLeft ? sharedLeft->address : nullptr, sharedRight.address,
               ValueRange(ready).take_back(initial.size()),
               sharedLeft ? b.getDenseI64ArrayAttr(leftSteps) : nullptr,
               rightSteps, sharedLeft && sharedLeft->isTransposed,
               sharedRight.isTransposed)
        .getResults();
  };

  Index inner = unite(product.depth) & ~unite(ofLeft),
        together = inner & product.chainDepth;
  for (Index start : subsetsOf(inner & ~together))
    for (Index block : subsetsOf(sum.layout.registers() & ~unite(ofSum))) {
      SmallVector<Index> indices = listIndices(block, ofSum);
      Values sums = llvm::map_to_vector(
          indices, [&](Index index) { return sum.at(index); });
      bool startsAtZero = addsApart || llvm::all_of(sums, isZero);
      Values results = emitChain(block, listIndices(start, bitsOf(together)),
                                 startsAtZero ? Values() : sums);
      if (addsApart)
        for (auto [result, part, old] :
             llvm::zip_equal(results, await(b, results), sums))
          result = arith::AddFOp::create(b, old, part);
      // Here this also keeps LLVM from putting those additions off.
      if (product.awaitsChains)
        results = await(b, results);
      for (auto [index, result] : llvm::zip_equal(indices, results))
        sum.values[index] = result;
    }
  return sum;
}

Stored matrix::storeForWarpgroups(GroupBuilder &b, const Fragment &left) {
  mlir::Type element = left.at(0).getType();
  Bits order = bitsOf(left.layout.shape);
  Stored stored{b.allocate(uint64_t(bytesOf(element)) << order.size(),
                           Storage::swizzledAlignment),
                element, Storage::swizzled(order, columnBits, element)};
  b.emitHiddenBarrier();
  b.write(left, stored);
  ir::AsyncFenceOp::create(b, ir::Space::Shared);
  b.emitHiddenBarrier();
  return stored;
}
