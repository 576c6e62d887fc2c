// The part of the lowering to the LLVM dialect that all targets share.

#ifndef KDSL_CONVERSION_KDSLTOLLVM_H
#define KDSL_CONVERSION_KDSLTOLLVM_H

#include "kdsl/Dialect/Ops.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/IR/Builders.h"
#include "mlir/Transforms/DialectConversion.h"

#include <array>

namespace kdsl {

/// What a target calls the dialect's address spaces and scopes.
struct MemoryModel {
  /// By `ir::Space`.
  std::array<unsigned, 3> addressSpaces;
  /// By `ir::Scope`. LLVM's name for the whole system is empty.
  std::array<llvm::StringRef, 3> syncScopes;
};

/// The benefits of patterns: a target's override the common ones, which
/// override upstream's for GPUs.
enum PatternRank : unsigned { CommonRank = 2, TargetRank };

/// Adds `!kdsl.ptr` to `converter`, and patterns for arrays, accesses, atomics,
/// fences, `kdsl.float_to_int`, `arith`, `math` and `cf`. `model` must outlive
/// the patterns.
void populateKdslToLLVMPatterns(mlir::LLVMTypeConverter &converter,
                                mlir::RewritePatternSet &patterns,
                                const MemoryModel &model);

/// The patterns of `populateKdslToLLVMPatterns` for atomics and fences.
void populateAtomicsToLLVMPatterns(const mlir::LLVMTypeConverter &converter,
                                   mlir::RewritePatternSet &patterns,
                                   const MemoryModel &model);

/// Emits the atomic `op` on `operands`, which have LLVM's types. Gives its
/// result, or null if it has none.
mlir::Value lowerAtomic(mlir::ImplicitLocOpBuilder &builder,
                        mlir::Operation *op, mlir::ValueRange operands,
                        llvm::StringRef syncScope);

/// What C calls the function that `op` needs, without the suffix for `float`.
/// Empty if LLVM can do without.
llvm::StringRef getMathFunctionName(mlir::Operation *op);

/// How the name of that function for vectors of `bits` ends in the vector
/// function ABI: "N8v_sinf", after "_ZGV" and a letter for the instruction set.
std::string getVectorFunctionSuffix(mlir::Operation *op, unsigned bits);

/// Rewrites everything inside `root` into `llvm` and the dialect `vendor`.
mlir::LogicalResult convertToLLVM(mlir::Operation *root,
                                  mlir::RewritePatternSet &&patterns,
                                  llvm::StringRef vendor);

/// Adds a pattern that replaces an `Op` with what `lower(builder, op, adaptor)`
/// returns: its result, or null if it has none. With `applies`, the pattern
/// leaves the ops for which that is false to others.
template <typename Op>
void addLowering(const mlir::LLVMTypeConverter &converter,
                 mlir::RewritePatternSet &patterns, PatternRank rank,
                 std::function<mlir::Value(mlir::ImplicitLocOpBuilder &, Op,
                                           typename Op::Adaptor)>
                     lower,
                 std::function<bool(Op)> applies = nullptr) {
  struct Pattern : mlir::OpConversionPattern<Op> {
    using mlir::OpConversionPattern<Op>::OpConversionPattern;

    mlir::LogicalResult
    matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                    mlir::ConversionPatternRewriter &rewriter) const override {
      if (filter && !filter(op))
        return mlir::failure();
      mlir::ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
      if (mlir::Value result = body(builder, op, adaptor))
        rewriter.replaceOp(op, result);
      else
        rewriter.eraseOp(op);
      return mlir::success();
    }

    decltype(lower) body;
    decltype(applies) filter;
  };
  auto pattern =
      std::make_unique<Pattern>(converter, patterns.getContext(), rank);
  pattern->body = std::move(lower);
  pattern->filter = std::move(applies);
  patterns.add(std::move(pattern));
}

/// Calls an intrinsic for which MLIR has no op. A null `result` is void.
mlir::Value callIntrinsic(mlir::ImplicitLocOpBuilder &builder,
                          llvm::StringRef name, mlir::Type result,
                          mlir::ValueRange arguments);

/// A constant `i32`.
mlir::Value getWord(mlir::ImplicitLocOpBuilder &builder, int64_t value);

/// `value` as another type of its size.
mlir::Value castBits(mlir::ImplicitLocOpBuilder &builder, mlir::Value value,
                     mlir::Type type);

/// `value` as hardware takes it: a subtraction adds the negative, and an
/// exchange moves bits.
mlir::Value getAtomicOperand(mlir::ImplicitLocOpBuilder &builder,
                             ir::AtomicKind kind, mlir::Value value);

/// The size of a number in bytes, which is also its alignment.
inline unsigned getByteSize(mlir::Type number) {
  return number.getIntOrFloatBitWidth() / 8;
}

} // namespace kdsl

#endif // KDSL_CONVERSION_KDSLTOLLVM_H
