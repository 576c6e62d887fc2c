// The arrays of a kernel, and the race-free ways in which each is used.
//
//   data             global, only read
//   integers, reals  global, a row for each item and a column for each store
//   totals           global, a row for each commutative atomic operation
//   locks            global, if `totals` is updated under spin locks instead
//   scratch          local
//   tile             shared, written between two barriers and read elsewhere
//   lanes            shared, used by whole waves, each in its own part
//   relay            shared, used by any lanes, which read only each other

#include "Generator.h"

#include <algorithm>

using namespace fuzz;

namespace {
struct AtomicOperation {
  const char *name;
  Op op;
};
} // namespace

static constexpr std::array<AtomicOperation, 7> atomicOperations = {{
    {"add", Op::Add},
    {"sub", Op::Subtract},
    {"min", Op::Min},
    {"max", Op::Max},
    {"and_", Op::And},
    {"or_", Op::Or},
    {"xor", Op::Xor},
}};
static constexpr int dataSize = 61, totalsPerRow = 4, scratchSize = 3;

int Generator::addArray(const std::string &name, Array::Space space, Type type,
                        std::vector<int> shape) {
  program.arrays.push_back({name, space, type, std::move(shape)});
  return int(program.arrays.size()) - 1;
}

static Statement declaration(const Array &array, const std::string &space) {
  return {Statement::Nothing, array.name + " = " + space + ".array(" +
                                  std::to_string(array.shape[0]) + ", " +
                                  array.type.name() + ")"};
}

int Generator::sharedArray(Block &block, const std::string &name, Type type) {
  int array = addArray(name, Array::Shared, type, {program.groupSize()});
  block.push_back(
      declareDynamic(program.arrays[array])
          .value_or(declaration(program.arrays[array], scope.table == Table::Hsa
                                                           ? "hsa.shared"
                                                           : "kdsl.shared")));
  block.push_back(
      assign(element(program, array, {localItem}), leaf(Spread::Lanes)));
  return array;
}

void Generator::declareArrays(Block &block) {
  int items = program.groups * program.groupSize();
  addArray("wave_size", Array::Global, int64, {1});
  block.push_back(
      ifThen(op(Op::Equal, globalItem, literal(0)),
             {assign(element(program, Program::waveSizeArray, {literal(0)}),
                     query(Expr::WaveSize))}));
  scope.readable = {addArray("data", Array::Global, numberType(), {dataSize})};
  integers = addArray("integers", Array::Global, int64, {items, 0});
  reals = addArray("reals", Array::Global, float64, {items, 0});
  totals = addArray("totals", Array::Global, integerType(),
                    {int(atomicOperations.size()), totalsPerRow});
  if (spells(40))
    locks = addArray("locks", Array::Global, int32, {totalsPerRow});

  if (chance(25)) {
    scratch = addArray("scratch", Array::Local, numberType(), {scratchSize});
    block.push_back(declaration(program.arrays[scratch], "kdsl.local"));
    for (int i = 0; i < scratchSize; ++i)
      block.push_back(
          assign(element(program, scratch, {literal(i)}), leaf(Spread::Lanes)));
    scope.readable.push_back(scratch);
  }
  if (chance(35))
    lanes = sharedArray(block, "lanes", numberType());
  if (chance(25))
    relay = sharedArray(block, "relay", numberType());
  if (chance(55)) {
    tile = sharedArray(block, "tile", numberType());
    scope.readable.push_back(tile);
  }
  // An item may return before it meets the others anywhere else.
  if (tile >= 0 || lanes >= 0)
    block.push_back(barrier());
}

void Generator::finishArrays() {
  for (Array &array : program.arrays) {
    if (array.space != Array::Global)
      continue;
    int size = array.shape[0] * (array.shape.size() > 1 ? array.shape[1] : 1);
    bool output = &array == &program.arrays[integers] ||
                  &array == &program.arrays[reals] || array.name == "locks";
    for (int i = 0; i < size; ++i)
      array.contents.push_back(output ? Number() : valueOf(array.type));
  }
}

void Generator::observe(Block &block, const Expr &value) {
  int array = value.type.isFloat() ? reals : integers;
  int column = program.arrays[array].shape[1]++;
  Expr cell = element(program, array, {globalItem, literal(column)});
  block.push_back(scope.loop ? update(cell, Op::Add, value, scope.table)
                             : assign(cell, value));
}

Statement Generator::barrier() {
  // Groups that have ended do not count, so any group may meet at any time.
  if (scope.table == Table::Native)
    return {Statement::Nothing,
            spells(10) ? "kdsl.grid_barrier()" : "kdsl.barrier()"};
  return {Statement::Nothing,
          pick({"hsa.barrier()", "hsa.barrier(hsa.CLK_LOCAL_MEM_FENCE)"})};
}

Statement Generator::waveBarrier() {
  return {Statement::Nothing,
          useHsaWaveOperation() ? "hsa.wavebarrier()" : "kdsl.wavebarrier()"};
}

Statement Generator::atomic(int array, std::vector<Expr> indices,
                            int operation) {
  auto [name, op] = atomicOperations[operation];
  Expr where = indices.size() == 1 ? indices[0] : tuple(indices);
  Expr value = cast(number(Spread::Lanes, 1), program.arrays[array].type);
  std::string text = "kdsl.atomic." + std::string(name) + "(" +
                     program.arrays[array].name + ", " + list({where, value}) +
                     ")";
  return {Statement::Atomic,
          array == totals && locks >= 0 ? underLock(name, where, value) : text,
          value,
          {element(program, array, std::move(indices))},
          {},
          {},
          op};
}

void Generator::addGroupExchange(Block &block) {
  std::erase(scope.readable, tile);
  Statement write;
  if (program.arrays[tile].type.isInteger() && chance(35)) {
    Expr where = index(program.groupSize(), Spread::Lanes);
    write = atomic(tile, {where}, below(atomicOperations.size()));
  } else {
    Expr where =
        chance(50) ? localItem : op(Op::Subtract, literal(-1), localItem);
    write = assign(element(program, tile, {where}), number(Spread::Lanes, 1));
  }
  if (chance(40))
    write = ifThen(condition(Spread::Lanes, 0), {write});
  block.insert(block.end(), {barrier(), write, barrier()});
  scope.readable.push_back(tile);
  Expr where = index(program.groupSize(), Spread::Lanes);
  define(block, element(program, tile, {where}), Spread::Lanes, true);
}

/// Relies on lock step: a lane reads a cell that another writes meanwhile.
void Generator::addWaveExchange(Block &block) {
  auto cellInWave = [&] {
    Expr first = op(Op::Subtract, localItem, query(Expr::LaneId));
    Expr lane =
        op(Op::Modulo, cast(laneNumber(), int64), query(Expr::WaveSize));
    Expr where =
        op(Op::Min, op(Op::Add, first, lane), literal(program.groupSize() - 1));
    return element(program, lanes, {where});
  };
  Statement write = update(element(program, lanes, {localItem}), Op::Add,
                           cellInWave(), scope.table);
  if (chance(50))
    write = ifThen(condition(Spread::Lanes, 0), {write});
  block.insert(block.end(), {waveBarrier(), write, waveBarrier()});
  define(block, cellInWave(), Spread::Lanes, true);
  block.push_back(waveBarrier());
}

/// Every active lane reads what the first of them wrote.
void Generator::addRelay(Block &block) {
  Expr active = call(Expr::Ballot, uint64, "kdsl.ballot", {truth(true)});
  Expr leader = call(Expr::Convert, int64, "int64", {unary(Op::Ctz, active)});
  Expr first = op(Op::Subtract, localItem, query(Expr::LaneId));
  block.push_back(
      assign(element(program, relay, {localItem}), number(Spread::Lanes, 1)));
  block.push_back(waveBarrier());
  define(block, element(program, relay, {op(Op::Add, first, leader)}),
         Spread::Lanes, true);
  block.push_back(waveBarrier());
}

void Generator::addMemoryStatement(Block &block) {
  if (tile >= 0 && scope.flow == Spread::Groups && chance(60)) {
    addGroupExchange(block);
  } else if (lanes >= 0 && scope.flow <= Spread::Waves && chance(70)) {
    addWaveExchange(block);
  } else if (relay >= 0 && chance(60)) {
    addRelay(block);
  } else if (scratch >= 0 && chance(60)) {
    Expr cell = element(program, scratch, {index(scratchSize, Spread::Lanes)});
    block.push_back(assign(cell, number(Spread::Lanes, 1)));
  } else if (chance(40)) {
    int operation = below(atomicOperations.size());
    Expr column = index(totalsPerRow, anySpread());
    block.push_back(atomic(totals, {literal(operation), column}, operation));
  } else {
    observe(block, number(Spread::Lanes, 3));
  }
}
