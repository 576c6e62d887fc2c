// The IR of the kernel that is being emitted.

#ifndef KDSL_FRONTEND_SEMANTICS_KERNELBUILDER_H
#define KDSL_FRONTEND_SEMANTICS_KERNELBUILDER_H

#include "Value.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <map>

namespace kdsl::frontend {

/// Thrown when a kernel turns out to need another wave size. Earlier code may
/// have read WAVE_SIZE, so emission starts again.
struct NeedsWaveSize {
  unsigned lanes;
};

/// Constant items as tables in memory, one for each number that varies.
struct Tables {
  struct Column {
    mlir::DenseIntElementsAttr entries;
    /// What an entry is extended to, or whose bits it has.
    ScalarKind kind;
    bool isSigned;
  };

  /// Keeps the address of the items from being used again.
  Value source;
  /// Of an item, with a hole for each column, or two if it is complex.
  Value shape;
  std::vector<Column> columns;
  /// How many values each run-time index has.
  SmallVector<int64_t> extents;
};

class KernelBuilder {
public:
  /// `function` has an empty entry block.
  KernelBuilder(mlir::func::FuncOp function, unsigned waveSize,
                bool isWaveSizeDeclared);
  ~KernelBuilder();

  mlir::OpBuilder builder;
  const unsigned waveSize;
  /// By the decorator, or by an operation that needs this size.
  bool isWaveSizeDeclared;
  /// 0 unless the kernel declares it.
  const unsigned groupSize;
  bool usesWaveBarrier = false;
  size_t operationCount = 0;

  /// Counts of loads from shared and global memory: now, and when the innermost
  /// statement began or last stored. If they differ, `keepLockStep` must order
  /// those loads before the statement's next store.
  size_t loads = 0, settledLoads = 0;

  /// By expression, specialisation, type and shape.
  llvm::StringMap<Value> sharedArrays;
  /// By the address of a tuple or list, and the constant indices into it.
  llvm::StringMap<Tables> tables;
  /// What the variables of each copy of a loop came to when it was last
  /// emitted. Starting from there keeps nested loops from taking exponential
  /// time.
  std::map<std::pair<size_t, const ast::Stmt *>, std::vector<Value>> loopShapes;
  /// How many run-time loops are being emitted, and the local arrays that they
  /// have kept from earlier iterations.
  unsigned loopDepth = 0;
  std::vector<Array> keptArrays;

  void mark(StringRef attribute) {
    function->setAttr(attribute, builder.getUnitAttr());
  }
  mlir::Value constant(mlir::TypedAttr value);
  /// Moves an op with no operands to the top of the kernel.
  void hoist(mlir::Operation *op);

  /// Emits into a new block while it lives. An op's result types are known only
  /// after its regions are emitted, so a block starts out in no op.
  class BlockScope {
  public:
    explicit BlockScope(KernelBuilder &kernel);
    ~BlockScope();
    mlir::Block *block() const { return opened; }

  private:
    KernelBuilder &kernel;
    mlir::OpBuilder::InsertionGuard guard;
    mlir::Block *opened;
  };
  /// Makes a block from a BlockScope the body of `region`.
  void adopt(mlir::Region &region, mlir::Block *block);

  bool isAtTopLevel() const { return openBlocks.size() == 1; }
  bool isInScope(mlir::Value value) const {
    return openBlocks.contains(value.getParentBlock());
  }

  /// Ends the function, and removes what turned out not to be needed.
  void finish();

private:
  void discardOrphans();

  mlir::func::FuncOp function;
  mlir::Operation *lastHoisted = nullptr;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  llvm::SmallPtrSet<mlir::Block *, 16> openBlocks;
  /// Blocks that no op has adopted. They are kept to the end, so that no Value
  /// ever dangles.
  mlir::Region orphans;
};

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_KERNELBUILDER_H
