// The instructions of the matrix cores, and what each lane gives them.

#ifndef KDSL_TRANSFORMS_MATRIX_INSTRUCTIONS_H
#define KDSL_TRANSFORMS_MATRIX_INSTRUCTIONS_H

#include "kdsl/Runtime/ABI/ScalarKind.h"
#include "kdsl/Runtime/Chip.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace kdsl::matrix {

/// Which element of an operand a lane has in a register. Each word stands for
/// one bit of the lane's or the register's number, from the lowest on: "m2"
/// adds 4 to the row of the product, "n0" 1 to its column, and "-" nothing.
///
/// "k" is some bit of the axis that is summed over. Which one does not matter,
/// so long as both factors agree. A factor's registers go on with "k" until the
/// instruction's depth is used up.
struct Operand {
  llvm::StringRef lanes, registers = "";
};

struct Operands {
  Operand left, right, sum;
};

/// `sum + left @ right`, for a whole wave.
struct Instruction {
  /// LLVM's intrinsic, without "llvm.".
  llvm::StringRef name;
  /// A bit for each `Chip::MatrixCores` that has it.
  unsigned chips;
  ScalarKind left, right;
  const Operands &operands;
  /// The length of the axis that is summed over.
  unsigned depth;
  /// What the intrinsic's factors are made of, whatever they mean.
  ScalarKind packedAs;
  /// Whether it keeps only 10 bits of a float32's fraction.
  bool isTf32 = false;

  bool isOn(const Chip &chip) const {
    return chips >> unsigned(chip.matrixCores) & 1;
  }
  /// How many elements of a factor each lane holds.
  unsigned countOf(const Operand &factor) const;
  unsigned sumCount() const;
};

/// The faster ones come first.
llvm::ArrayRef<Instruction> instructions();
/// wgmma, by which four waves compute 64 rows and up to 256 columns. `name` is
/// its list of types, and `operands` has one wave's share of 8 columns. The
/// right factor is in shared memory.
llvm::ArrayRef<Instruction> warpgroupInstructions();

} // namespace kdsl::matrix

#endif // KDSL_TRANSFORMS_MATRIX_INSTRUCTIONS_H
