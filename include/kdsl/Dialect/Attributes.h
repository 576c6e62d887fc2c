// The names of the dialect's attributes, which Dialect.td declares and
// explains.

#ifndef KDSL_DIALECT_ATTRIBUTES_H
#define KDSL_DIALECT_ATTRIBUTES_H

#include "kdsl/Dialect/Ops.h"

namespace kdsl::ir {

inline constexpr llvm::StringRef waveSizeName =
    KdslDialect::WaveSizeAttrHelper::getNameStr();
inline constexpr llvm::StringRef maxGroupSizeName =
    KdslDialect::MaxGroupSizeAttrHelper::getNameStr();
inline constexpr llvm::StringRef groupSizeName =
    KdslDialect::GroupSizeAttrHelper::getNameStr();
inline constexpr llvm::StringRef groupShapeName =
    KdslDialect::GroupShapeAttrHelper::getNameStr();
inline constexpr llvm::StringRef smallLaunchName =
    KdslDialect::SmallLaunchAttrHelper::getNameStr();
inline constexpr llvm::StringRef splitsElementsName =
    KdslDialect::SplitsElementsAttrHelper::getNameStr();
inline constexpr llvm::StringRef wordIdsName =
    KdslDialect::WordIdsAttrHelper::getNameStr();
inline constexpr llvm::StringRef tensorMapsName =
    KdslDialect::TensorMapsAttrHelper::getNameStr();
inline constexpr llvm::StringRef arrayNameName =
    KdslDialect::NameAttrHelper::getNameStr();
inline constexpr llvm::StringRef multipleName =
    KdslDialect::MultipleOfAttrHelper::getNameStr();
inline constexpr llvm::StringRef workDimName =
    KdslDialect::WorkDimAttrHelper::getNameStr();
inline constexpr llvm::StringRef reportSitesName =
    KdslDialect::ReportSitesAttrHelper::getNameStr();
inline constexpr llvm::StringRef checkSitesName =
    KdslDialect::CheckSitesAttrHelper::getNameStr();
inline constexpr llvm::StringRef alignmentName =
    KdslDialect::AlignmentAttrHelper::getNameStr();
inline constexpr llvm::StringRef arrayShapeName =
    KdslDialect::ShapeAttrHelper::getNameStr();
inline constexpr llvm::StringRef dynamicArrayName =
    KdslDialect::DynamicAttrHelper::getNameStr();
inline constexpr llvm::StringRef uniformBarrierName =
    KdslDialect::UniformAttrHelper::getNameStr();
inline constexpr llvm::StringRef uncheckedArrayName =
    KdslDialect::UncheckedAttrHelper::getNameStr();
inline constexpr llvm::StringRef hiddenBarrierName =
    KdslDialect::HiddenAttrHelper::getNameStr();

/// No kernel has larger groups.
inline constexpr unsigned maxItemsPerGroup = 1024;

/// Whether `function` is a kernel, which is whether it has a wave size.
bool isKernel(mlir::func::FuncOp function);

/// The wave size of the kernel that is, or holds, `op`.
unsigned getWaveSize(mlir::Operation *op);

unsigned getMaxGroupSize(mlir::Operation *kernel);

/// 0 unless the kernel takes groups of one size only.
unsigned getGroupSize(mlir::Operation *kernel);

/// How many threads follow a group's items; see `kdsl.split_roles`. Registers
/// change hands only between whole warpgroups, so a large group gets one.
unsigned getCopierThreads(mlir::Operation *kernel);

/// Whether a kernel with this `kdsl.group_size` can have matrices: whether its
/// groups are a power of two of whole waves on every target.
constexpr bool canHoldMatrices(unsigned groupSize) {
  return groupSize >= 64 && llvm::isPowerOf2_32(groupSize);
}

/// Whether `array` is the shared memory whose size the launch gives.
inline bool isDynamic(mlir::Operation *array) {
  return array->hasAttr(dynamicArrayName);
}

/// Nothing unless the kernel knows the shape of its groups.
std::optional<unsigned> getGroupSide(mlir::Operation *kernel,
                                     Dimension dimension);

} // namespace kdsl::ir

#endif // KDSL_DIALECT_ATTRIBUTES_H
