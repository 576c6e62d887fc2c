// Arrays to and from DLPack tensors. Nothing is copied.
//
// This header is not a part of kdsl.h, and works with any dlpack.h from 0.6 on:
// the one that was included before it, or else <dlpack/dlpack.h>.

#ifndef KDSL_DLPACK_H
#define KDSL_DLPACK_H

#include "kdsl/Runtime/Core/Interop.h"

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif

namespace kdsl {

namespace dlpack {

/// DLManagedTensorVersioned, which came with DLPack 1.0.
template <typename Managed>
concept Versioned = requires(Managed managed) { managed.version.major; };

inline constexpr uint64_t readOnlyFlag = 1;

[[noreturn]] inline void refuse(const std::string &message) {
  throw Error(Error::Kind::Argument, message);
}

inline DLDataType encode(ScalarKind kind) {
  return {traitsOf(kind).dlpackCode, uint8_t(8 * sizeOf(kind)), 1};
}

inline ScalarKind decode(DLDataType type) {
  for (const ScalarTraits &own : scalarTypes)
    if (own.dlpackCode == type.code && 8 * own.size == type.bits &&
        type.lanes == 1)
      return own.kind;
  refuse("there is no element type for DLPack's code " +
         std::to_string(type.code) + ", bits " + std::to_string(type.bits) +
         ", lanes " + std::to_string(type.lanes));
}

inline DLDevice encode(const Device &device) {
  const std::string &id = device.info().id;
  if (id.starts_with("cpu"))
    return {kDLCPU, 0};
  bool isHip = id.starts_with("hip:");
  if (!isHip && !id.starts_with("cuda:"))
    refuse("DLPack has no name for the device " + id);
  return {isHip ? kDLROCM : kDLCUDA, std::stoi(id.substr(id.find(':') + 1))};
}

inline Device decode(DLDevice device) {
  switch (device.device_type) {
  case kDLCPU:
  case kDLCUDAHost:
  case kDLROCMHost:
    return Device::open("cpu");
  case kDLCUDA:
  case kDLCUDAManaged:
    return Device::open("cuda:" + std::to_string(device.device_id));
  case kDLROCM:
    return Device::open("hip:" + std::to_string(device.device_id));
  default:
    refuse("there is no device for DLPack's device type " +
           std::to_string(int(device.device_type)));
  }
}

} // namespace dlpack

/// An array over the tensor's memory, which `owner` or the caller keeps alive.
inline AnyArray fromDLPack(const DLTensor &tensor, Owner owner = {}) {
  if (tensor.ndim < 0 || tensor.ndim > int(maxArrayRank))
    dlpack::refuse("the tensor has " + std::to_string(tensor.ndim) +
                   " axes; the limit is " + std::to_string(maxArrayRank));
  if (tensor.ndim && !tensor.shape)
    dlpack::refuse("the tensor has no shape");
  auto perAxis = [&](const int64_t *values) {
    return Shape(std::span(values, size_t(tensor.ndim)));
  };
  std::optional<Shape> strides;
  if (tensor.strides)
    strides = perAxis(tensor.strides);
  const char *data = static_cast<const char *>(tensor.data);
  return wrapArray(dlpack::decode(tensor.device),
                   data ? data + tensor.byte_offset : nullptr,
                   dlpack::decode(tensor.dtype), perAxis(tensor.shape), strides,
                   std::move(owner));
}

/// Takes over a DLManagedTensor or a DLManagedTensorVersioned. Its deleter is
/// called when the last array over it has gone, or before this throws.
template <typename Managed>
  requires requires(Managed managed) { managed.dl_tensor; }
AnyArray fromDLPack(Managed *managed) {
  if (!managed)
    dlpack::refuse("the tensor is null");
  Owner owner(managed, [](Managed *self) {
    if (self->deleter)
      self->deleter(self);
  });
  if constexpr (dlpack::Versioned<Managed>) {
    if (managed->version.major != 1)
      dlpack::refuse("the tensor is of DLPack " +
                     std::to_string(managed->version.major) + ", not 1");
    if (managed->flags & dlpack::readOnlyFlag)
      return fromDLPack(managed->dl_tensor, std::move(owner)).readOnly();
  }
  return fromDLPack(managed->dl_tensor, std::move(owner));
}

/// A tensor that keeps the array's memory alive until its deleter is called.
/// This does not wait for work that is queued on the array.
template <typename Managed = DLManagedTensor>
Managed *toDLPack(const AnyArray &array) {
  if (!array.element().isScalar())
    dlpack::refuse("DLPack has no type for " + array.element().str());
  if (array.isReadOnly() && !dlpack::Versioned<Managed>)
    dlpack::refuse("DLPack before 1.0 cannot say that an array is read-only");
  struct Exported {
    AnyArray array;
    Shape shape, strides;
    Managed managed;
  };
  auto exported = std::make_unique<Exported>(
      // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
      Exported{array, array.shape(), array.strides(), {}});
  Managed &managed = exported->managed;
  managed.dl_tensor = {nativePointer(array),
                       dlpack::encode(array.device()),
                       int(array.rank()),
                       dlpack::encode(array.element().scalar()),
                       &exported->shape[0],
                       &exported->strides[0],
                       0};
  if constexpr (dlpack::Versioned<Managed>) {
    managed.version = {1, 0};
    managed.flags = array.isReadOnly() ? dlpack::readOnlyFlag : 0;
  }
  managed.manager_ctx = exported.release();
  managed.deleter = [](Managed *self) {
    delete static_cast<Exported *>(self->manager_ctx);
  };
  return &managed;
}

} // namespace kdsl

#endif // KDSL_DLPACK_H
