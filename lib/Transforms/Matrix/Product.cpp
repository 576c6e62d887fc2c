#include "Product.h"

#include "kdsl/Dialect/ScalarTypes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace kdsl;
using namespace kdsl::matrix;

/// The bits that the words of an `Operand` name. Each "k" takes one of `inner`.
static Bits parse(StringRef words, ArrayRef<Index> &inner) {
  Bits bits;
  for (StringRef word : llvm::split(words, ' '))
    if (word.size() == 2)
      bits.push_back(1 << (word[1] - '0' + (word[0] == 'm' ? 16 : 0)));
    else if (!word.empty())
      bits.push_back(word == "k" ? inner.consume_front() : 0);
  return bits;
}

static Bits parse(StringRef words) {
  ArrayRef<Index> none;
  return parse(words, none);
}

/// The rows and columns of the sum that one instruction covers.
static Index coveredBy(const Instruction &instruction) {
  const Operand &sum = instruction.operands.sum;
  return unite(parse(sum.lanes)) | unite(parse(sum.registers));
}

static const Instruction *findIn(ArrayRef<Instruction> table,
                                 ir::MatrixMmaOp op, const Chip &chip,
                                 mlir::Type left, mlir::Type right) {
  for (const Instruction &each : table)
    if (each.isOn(chip) && (op.getTf32() || !each.isTf32) &&
        ir::getScalarType(op.getContext(), each.left) == left &&
        ir::getScalarType(op.getContext(), each.right) == right &&
        !(coveredBy(each) & ~shapeOf(op)) &&
        each.depth <= op.getLeft().getType().getColumns())
      return &each;
  return nullptr;
}

static const Instruction *findInstruction(ir::MatrixMmaOp op, const Chip &chip,
                                          mlir::Type left, mlir::Type right) {
  // CDNA 2 takes subnormal 16-bit factors for zero. As float16, they are
  // common.
  bool flushes = chip.matrixCores == Chip::MatrixCores::Cdna2;
  Builder b(op);
  if (flushes && left.isF16() && !op.getFlush())
    left = right = b.getF32Type();
  if (const Instruction *found = findIn(instructions(), op, chip, left, right))
    return found;
  mlir::Type wider = flushes ? b.getBF16Type() : b.getF16Type();
  return left.isFloat(8) ? findInstruction(op, chip, wider, wider) : nullptr;
}

/// Whether wgmma can take `factor` from shared memory. `inner` is its summed
/// axis, along which the lines must run unless the elements have 16 bits.
static bool suitsWarpgroups(Value factor, Index inner) {
  std::optional<Tile> tile = Tile::find(factor);
  return tile && tile->shape.canSwizzle() &&
         (tile->lineBits == inner || bytesOf(tile->shape.element) == 2);
}

/// The cores add products of 8-bit floats with some 14 bits. So they add only
/// this many, and the items add those sums as float32.
static constexpr unsigned longestFloat8Sum = 128;

/// Whether each element of `matrix` is computed from a result of `source`.
static bool comesFrom(Value matrix, Operation *source, unsigned depth = 0) {
  Operation *op = matrix.getDefiningOp();
  if (!op || op == source || depth > 8)
    return op == source;
  auto follows = [&](Value next) { return comesFrom(next, source, depth + 1); };
  if (auto map = dyn_cast<ir::MatrixMapOp>(op))
    return llvm::any_of(llvm::enumerate(map.getInputs()), [&](auto input) {
      return !map.getBody().getArgument(input.index()).use_empty() &&
             follows(input.value());
    });
  if (isa<scf::IfOp>(op))
    return llvm::all_of(op->getRegions(), [&](Region &arm) {
      return follows(arm.front().back().getOperand(
          cast<OpResult>(matrix).getResultNumber()));
    });
  return isa<ir::MatrixTransposeOp>(op) && follows(op->getOperand(0));
}

/// ptxas up to 13.2 may give the left factors of two wgmma of one shape the
/// same registers, even while both are needed. So a factor stays in registers
/// only if it can exist just between the product before, or its tile's arrival,
/// and `op`.
static bool hasFreshLeft(ir::MatrixMmaOp op) {
  auto holdsSource = [](Operation *inner) {
    return isa<ir::MatrixMmaOp, ir::NextTilesOp>(inner)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  Operation *source = op->getPrevNode();
  while (source && !source->walk(holdsSource).wasInterrupted())
    source = source->getPrevNode();
  return isa_and_present<ir::MatrixMmaOp, ir::NextTilesOp>(source) &&
         op.getLeft().hasOneUse() && comesFrom(op.getLeft(), source);
}

Product::Product(ir::MatrixMmaOp op, const Machine &machine, bool splitsRows)
    : sum{shapeOf(op)}, machine(machine),
      inner(shapeOf(op.getLeft()) & columnBits),
      runBits(machine.runBits(elementOf(op.getLeft()))) {
  mlir::Type ofLeft = elementOf(op.getLeft()),
             ofRight = elementOf(op.getRight());
  if (machine.isHopper() && machine.itemBits >= warpgroupBits &&
      op.getType().getRows() >= 64 && suitsWarpgroups(op.getRight(), rowBits))
    instruction =
        findIn(warpgroupInstructions(), op, machine.chip, ofLeft, ofRight);
  if (instruction) {
    shareAmongWarpgroups(op);
    return;
  }
  readsDoubleLines = machine.isHopper() && ofLeft.isF64() && inner >= 15 &&
                     suitsWarpgroups(op.getLeft(), columnBits) &&
                     suitsWarpgroups(op.getRight(), rowBits);
  if (machine.isNative())
    instruction = findInstruction(op, machine.chip, ofLeft, ofRight);
  if (instruction)
    shareAmongWaves(splitsRows);
  else
    shareAmongItems();
}

/// Each wave gets a rectangle. The squarest reads the least of the factors.
void Product::shareAmongWaves(bool splitsRows) {
  sum.items = parse(instruction->operands.sum.lanes);
  Index rows = sum.shape & rowBits, columns = sum.shape & columnBits;
  Index covered = coveredBy(*instruction);
  while (sum.items.size() < machine.itemBits) {
    bool prefersRows = splitsRows || transposed(rows) >= columns;
    Index &side = rows & ~covered && (prefersRows || !(columns & ~covered))
                      ? rows
                      : columns;
    sum.items.push_back(std::bit_floor(side & ~covered));
    side &= ~sum.items.back();
  }
}

/// The wider an instruction, the less it reads for each product. So the rows
/// are shared out first, and a warpgroup keeps a whole panel of columns.
void Product::shareAmongWarpgroups(ir::MatrixMmaOp op) {
  sum.items = parse(instruction->operands.sum.lanes);
  llvm::append_range(sum.items, parse("m4 m5"));
  for (Index spare = sum.shape & ~shapeOf(64, 64);
       sum.items.size() < machine.itemBits; spare &= ~sum.items.back())
    sum.items.push_back(std::bit_floor(spare));

  // An instruction's sums must fit in the registers that a thread starts with,
  // and partial sums beside the whole ones.
  bool addsApart = elementOf(op.getLeft()).isFloat(8);
  chainColumns = (machine.itemBits < 9 ? 255 : 127) >> addsApart;
  chainDepth = addsApart ? longestFloat8Sum - 1 : columnBits;
  right.isWarpgroup = true;
  left.isWarpgroup = suitsWarpgroups(op.getLeft(), columnBits);
  bool isOneChain = !(sum.registers() & ~chainColumns & ~shapeOf(64, 1)) &&
                    inner <= chainDepth;
  // ptxas cannot spill what a running wgmma uses, and fails if that is too
  // much.
  unsigned room = machine.itemBits < 9 ? 184 : 64,
           sums = 1 << std::popcount(sum.registers()),
           words = (inner + 1) >> (runBits - 1);
  awaitsChains = addsApart || sums > room;
  storesLeft = !left.isWarpgroup &&
               !(isOneChain && sums + words <= room && hasFreshLeft(op));
}

/// Each item gets a thread tile. On a GPU it is as square as can be, and comes
/// in runs of up to four. On the CPU, a wave is a vector along a row.
void Product::shareAmongItems() {
  Bits rows = bitsOf(sum.shape & rowBits),
       columns = bitsOf(sum.shape & columnBits);
  int height = rows.size(), width = columns.size(), items = machine.itemBits;
  int across =
      machine.isNative() ? (items + width - height) / 2 : int(machine.laneBits);
  int down = std::clamp(items - std::clamp(across, 0, width), 0, height);
  across = std::min(items - down, width);
  int run = machine.isNative() ? 2 : 0;
  llvm::append_range(sum.items, ArrayRef(columns).slice(
                                    std::min(run, width - across), across));
  llvm::append_range(sum.items,
                     ArrayRef(rows).slice(std::min(run, height - down), down));
  sum.items.resize(items);
}

/// The bits of the summed axis that `layout`, of a left factor, has where
/// `lanes` wants one. Empty unless it has them all.
static Bits findInnerLanes(StringRef lanes, const Layout &layout) {
  Bits found;
  ArrayRef<Index> bits = layout.items;
  for (StringRef word : llvm::split(lanes, ' '))
    if (Index bit = bits.consume_front(); word == "k")
      found.push_back(bit & columnBits);
  return llvm::is_contained(found, 0) ? Bits() : found;
}

void Product::placeFactors(const Layout *leftNow, const Layout *rightNow) {
  left.layout = {(sum.shape & rowBits) | inner, sum.within(rowBits).items};
  right.layout = {transposed(inner) | (sum.shape & columnBits),
                  sum.within(columnBits).items};
  if (!instruction) {
    depth = bitsOf(inner);
    left.run = bitsOf(sum.registers() & rowBits);
    right.run = bitsOf(sum.registers() & columnBits);
    return;
  }

  const Operands &operands = instruction->operands;
  Bits lanes = leftNow ? findInnerLanes(operands.left.lanes, *leftNow) : Bits();
  if (lanes.empty() && rightNow)
    lanes = findInnerLanes(operands.right.lanes, rightNow->transposed());
  // For 8 bytes, these read TMA's swizzle without conflicts, and in the order
  // that the instruction wants.
  if (lanes.empty() && readsDoubleLines)
    lanes = {1, 8};
  if (lanes.empty() || isOnWarpgroups()) {
    // Below the lanes' bits, leave as many as one access can read. With TMA's
    // swizzle, one more avoids bank conflicts. wgmma needs exactly a word.
    size_t below =
        isOnWarpgroups() ? runBits - 2 : runBits + machine.isHopper();
    Bits all = bitsOf(inner);
    size_t count = operands.left.lanes.count('k');
    lanes =
        Bits(ArrayRef(all).slice(std::min(below, all.size() - count), count));
  }
  depth = bitsOf(inner & ~unite(lanes));

  auto place = [](Reader &factor, StringRef words, ArrayRef<Index> lanes,
                  const Bits &registers) {
    llvm::copy(parse(words, lanes), factor.layout.items.begin());
    factor.run = registers;
  };
  place(left, operands.left.lanes, lanes, depth);
  place(right, operands.right.lanes, transposed(lanes), transposed(depth));
}

Bits Product::sumRegisters() const {
  return parse(instruction->operands.sum.registers);
}

static Bits listRegisters(const Instruction &instruction, const Operand &factor,
                          ArrayRef<Index> inner) {
  Bits bits = parse(factor.registers, inner);
  llvm::append_range(
      bits, inner.take_front(llvm::Log2_32(instruction.countOf(factor)) -
                             bits.size()));
  return bits;
}

Bits Product::leftRegisters() const {
  return listRegisters(*instruction, instruction->operands.left, depth);
}

Bits Product::rightRegisters() const {
  return listRegisters(*instruction, instruction->operands.right,
                       transposed(depth));
}
