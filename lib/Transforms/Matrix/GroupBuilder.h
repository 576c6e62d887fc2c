// Emits the code by which each item does its share of the work on a matrix.

#ifndef KDSL_TRANSFORMS_MATRIX_GROUPBUILDER_H
#define KDSL_TRANSFORMS_MATRIX_GROUPBUILDER_H

#include "Storage.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace kdsl::matrix {

using Values = SmallVector<mlir::Value>;

/// An `i64` that is computed at run time, and the bits that it may have.
struct Offset {
  mlir::Value value;
  uint32_t bits = 0;
};

/// A matrix in shared memory.
struct Stored {
  mlir::Value address;
  mlir::Type element;
  Storage storage;
};

/// Gives an item's element for the bits of its registers, and ignores others.
using Elements = std::function<mlir::Value(Index)>;

class GroupBuilder : public mlir::ImplicitLocOpBuilder {
public:
  GroupBuilder(mlir::func::FuncOp kernel, const Machine &machine);
  /// Gives the shared array its size, and drops what was unpacked in vain.
  void finish();

  /// To the end of the declarations, which every thread runs.
  void moveToPrologue() { setInsertionPoint(prologueEnd); }

  const Machine machine;

  // Arithmetic and control flow.

  mlir::Value constant(int64_t value);
  mlir::Value word(int32_t value);
  mlir::Value zero(mlir::Type type);
  mlir::Value add(mlir::Value a, int64_t b);
  mlir::Value resize(mlir::Value integer, mlir::Type type);
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value a,
                      mlir::Value b);
  /// As a chain of choices, which the range analysis follows.
  mlir::Value all(mlir::ValueRange conditions);
  /// `of` is a power of two.
  mlir::Value isMultiple(mlir::Value count, int64_t of);
  mlir::Value advance(mlir::Value address, mlir::Value count, unsigned bytes);
  void emitIf(mlir::Value condition, llvm::function_ref<void()> whenTrue,
              llvm::function_ref<void()> whenFalse = nullptr);
  /// A run-time loop from `first` to `count`. `body` gives the next state.
  Values
  emitLoop(mlir::Value first, unsigned count, mlir::ValueRange state,
           llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);
  /// The same without a state. On NVIDIA it is never unrolled, since each copy
  /// of a rare path's body delays the first launch.
  void emitRolledLoop(mlir::Value first, unsigned count,
                      llvm::function_ref<void(mlir::Value)> body);
  /// Copies a body of one block to here, and gives what it yields.
  Values inlineBody(mlir::Region &body, mlir::ValueRange arguments);

  // Who holds what.

  /// Emits `body` with a number of the item that LLVM cannot move out of loops.
  /// It would otherwise keep all the addresses of some rare path in registers,
  /// throughout the main loop.
  void emitInPlace(llvm::function_ref<void()> body);
  /// In place, if `savesRegisters`.
  void emitSparingly(llvm::function_ref<void()> body);
  /// Within `emitInPlace`, LLVM cannot unroll a loop that starts from this.
  mlir::Value opaqueZero() { return hiddenZero ? hiddenZero : constant(0); }
  /// `spread`, at run time. `number` has no bits beyond those of `images`.
  Offset spreadBits(mlir::Value number, ArrayRef<uint32_t> images);
  /// The same of the item's number.
  Offset spreadItem(ArrayRef<uint32_t> images);
  /// The same of the wave's, in a form that the chip's compiler knows to be
  /// equal among its lanes.
  Offset spreadWave(ArrayRef<uint32_t> images);
  Offset join(Offset a, Offset b);
  /// The row and the column that `bits` give to `number`.
  std::array<mlir::Value, 2> locate(mlir::Value number, ArrayRef<Index> bits);
  /// The row and the column that `bits` give the item.
  std::array<mlir::Value, 2> locateItem(ArrayRef<Index> bits);
  /// Emits `body` for only one of the items that hold the same elements.
  void emitForOwners(const Layout &layout, llvm::function_ref<void()> body);
  /// The `value` of the lane that differs in `laneBit`.
  mlir::Value exchange(mlir::Value value, unsigned laneBit);
  /// Gives both lanes of each such pair the elements of both.
  Fragment gather(const Fragment &fragment, unsigned laneBit);

  // Runs of neighbouring elements, which move as *units* of up to a word, or of
  // one element if that is wider.

  mlir::Type getUnitType(mlir::Type element, unsigned count);
  Values pack(mlir::ValueRange elements, mlir::Type unit);
  Values unpack(mlir::ValueRange units, mlir::Type element);
  /// `address` is aligned for the whole run, so that LLVM can merge the loads.
  Values loadUnits(mlir::Value address, mlir::Type unit, unsigned count);
  void storeUnits(mlir::ValueRange units, mlir::Value address);

  // Shared memory, which is handed out like a stack.

  mlir::Value allocate(uint64_t bytes,
                       uint64_t alignment = ir::SharedArrayOp::alignment);
  /// An array that shares its place with nothing.
  ir::SharedArrayOp allocateApart(uint64_t bytes, uint64_t alignment);
  uint64_t top = 0;
  /// Whether the main loops compute their addresses anew in each step.
  bool savesRegisters = false;
  /// One that the program may not count on.
  void emitHiddenBarrier();
  /// Reads each run where it is first needed. `shift` is the place of any bits
  /// that a loop runs through.
  Elements read(const Stored &from, const Layout &layout, Offset shift = {});
  void write(const Fragment &fragment, const Stored &to);
  /// Allocates room for `fragment`, and writes it there. Barriers must stand
  /// before and after.
  Stored spill(const Fragment &fragment, const Reader &reader);
  Fragment moveThroughShared(const Fragment &from, const Layout &to);
  /// By the cheapest way.
  Fragment move(Fragment from, const Layout &to);

  // Local memory.

  mlir::Value allocateLocal(unsigned count, unsigned bytes);
  /// `Fragment::tabulate` as a run-time loop, which the CPU compiles far faster
  /// than copies of a long body. `element` gets an element of each input, then
  /// the row and the column. It gives a value of the type `result`, if any.
  Fragment tabulateInLoop(const Layout &layout, ArrayRef<Elements> inputs,
                          mlir::Type result,
                          llvm::function_ref<Values(mlir::ValueRange)> element);

private:
  /// Gives the address of a run, for its index.
  std::function<mlir::Value(Index)>
  locateRuns(const Stored &stored, const Layout &layout, Offset shift);
  mlir::Value reinterpret(mlir::Value value, mlir::Type type);

  ir::SharedArrayOp memory;
  mlir::Operation *prologueEnd;
  /// For `tabulateInLoop`.
  ir::LocalArrayOp table;
  /// `emitInPlace` replaces all but the first.
  mlir::Value realLane, lane, wave, hiddenZero;
  mlir::Value uniformWave;
  /// The unit that an element was unpacked from, and its place there.
  llvm::DenseMap<mlir::Value, std::pair<mlir::Value, unsigned>> origins;
  SmallVector<mlir::Operation *> unpacking;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_GROUPBUILDER_H
