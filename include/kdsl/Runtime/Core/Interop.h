// Memory and streams that other code made. Nothing is copied.
//
//   auto y = kdsl::wrapArray(device, pointerFromCudaMalloc, count);
//   kernel[{groups, 256, kdsl::wrapStream(device, cudaStream)}](y);

#ifndef KDSL_RUNTIME_CORE_INTEROP_H
#define KDSL_RUNTIME_CORE_INTEROP_H

#include "kdsl/Runtime/Core/Device.h"

namespace kdsl {

/// Keeps wrapped memory alive. It is let go when the last buffer or array over
/// the memory has gone, and the device's work is done: on a GPU, by a thread of
/// kdsl's.
using Owner = std::shared_ptr<const void>;

/// `bytes` bytes that kernels on `device` can reach at `pointer`. Without an
/// owner, the caller keeps them alive until the work that uses them is done.
KDSL_API Buffer wrapBuffer(const Device &device, const void *pointer,
                           size_t bytes, Owner owner = {});

/// `first` points to the element whose indices are all 0. `strides` count
/// elements, and are those of C if left out.
KDSL_API AnyArray wrapArray(const Device &device, const void *first,
                            const Type &element, Shape shape,
                            const std::optional<Shape> &strides = {},
                            Owner owner = {});
template <HostElement T>
Array<T> wrapArray(const Device &device, const T *first, Shape shape,
                   const std::optional<Shape> &strides = {}, Owner owner = {}) {
  return Array<T>(
      wrapArray(device, first, typeOf<T>(), shape, strides, std::move(owner)));
}

/// A hipStream_t, cudaStream_t or CUstream of `device`, which stays the
/// caller's. Null is the default stream.
KDSL_API Stream wrapStream(const Device &device, void *handle);

/// The hipStream_t or cudaStream_t. Null for a default stream, and off GPUs.
KDSL_API void *nativeHandle(const Stream &stream);

/// Where the element whose indices are all 0 is.
KDSL_API void *nativePointer(const AnyArray &array);
template <HostElement T>
T *nativePointer(const Array<T> &array) {
  return static_cast<T *>(nativePointer(static_cast<const AnyArray &>(array)));
}

} // namespace kdsl

#endif // KDSL_RUNTIME_CORE_INTEROP_H
