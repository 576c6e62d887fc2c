// Copies the tiles of one `kdsl.tiles` into shared memory.

#ifndef KDSL_TRANSFORMS_MATRIX_TILECOPY_H
#define KDSL_TRANSFORMS_MATRIX_TILECOPY_H

#include "GroupBuilder.h"
#include "Tiles.h"

namespace kdsl::matrix {

/// A row and a column.
using Place = std::array<mlir::Value, 2>;

/// Each item copies the elements that `layout` gives it, of the tile at
/// `corner`, one by one.
void copyElements(GroupBuilder &b, ir::TilesOp source, Place corner,
                  const Layout &layout, const Stored &target);

/// Without a copier, a tile takes one of three ways:
///
/// - Asynchronous copies put it straight in its buffer, if the chip has them,
///   and the reader wants the elements in the array's order.
/// - Otherwise wide loads fetch it into registers, and `commit` writes those.
/// - Where the array is not aligned for either, it is copied element by
/// element. That is the CPU's only way.
class TileCopy : TileShape {
public:
  TileCopy(GroupBuilder &b, ir::TilesOp source, const Reader &reader);

  /// Of a buffer, which is a multiple of its alignment.
  uint64_t bytes() const {
    return llvm::alignTo(TileShape::bytes(), alignment);
  }
  Stored in(mlir::Value buffer) const { return {buffer, element, storage}; }
  bool canBeAsynchronous() const;

  /// The part of a tile that lies in its array, as `kdsl.buffer_load` takes it.
  struct Window {
    mlir::Value base, limit, pitchBytes;
    /// Where in a line the tile starts, which may be before the line does.
    mlir::Value firstByte, lineBytes;
    /// False if the tile must be copied by element.
    mlir::Value isWide;
  };

  /// Finds the tile of `step`. Unless `isWanted`, nothing of it will be read.
  Window prepare(mlir::Value step, mlir::Value isWanted);
  /// These start to load it: into registers, or asynchronously into a free
  /// buffer.
  void loadRuns(const Window &window);
  void copyRuns(const Window &window, mlir::Value buffer);
  /// Writes what those registers hold.
  void commit(mlir::Value buffer);
  /// For the tile that was last prepared.
  mlir::Value wasWide();
  void copyAgainByElement(mlir::Value buffer);

  void copyByElement(mlir::Value step, mlir::Value buffer);

  const uint64_t alignment;

private:
  Index keepRegisters(ArrayRef<Index> readerRun) const;
  Place cornerOf(mlir::Value step);
  Window openWindow(Place corner, mlir::Value isWanted);
  /// Of the run that `items` and `first` give the item. Out of range unless
  /// that lies in the window.
  mlir::Value offsetIn(const Window &window, ArrayRef<Index> items,
                       Index first);
  void
  forEachRun(llvm::function_ref<void(Index first, mlir::Value registers)> body);
  mlir::Value recall(unsigned slot);
  void copyElements(Place corner, mlir::Value buffer);
  mlir::Value stateAt(unsigned slot) {
    return b.advance(state, b.constant(slot), 8);
  }

  GroupBuilder &b;
  ir::TilesOp source;
  /// Who copies what, and the bits that one load covers.
  Layout layout;
  Bits run;
  Storage storage;
  mlir::Type unit;
  unsigned unitsPerRun;
  /// Local arrays that last from `prepare` to `commit`: the fetched units, and
  /// the tile's corner and whether it was wide. They become registers.
  mlir::Value staged, state;
};

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_TILECOPY_H
