// What the headers that `kdsl embed` generates are made of.

#ifndef KDSL_RUNTIME_EMBEDDEDKERNEL_H
#define KDSL_RUNTIME_EMBEDDEDKERNEL_H

#include "kdsl/Runtime/Bundle/PrecompiledKernel.h"

namespace kdsl {

namespace detail {
/// A scalar, or a tuple with the structure of each field of a record.
template <typename T>
struct Structure {
  using type = std::integral_constant<ScalarKind, scalarKindOf<T>()>;
};
template <typename... Fields>
struct Structure<std::tuple<const Fields &...>> {
  using type = std::tuple<typename Structure<Fields>::type...>;
};
template <HostRecord T>
struct Structure<T> : Structure<FieldsOf<T>> {};
} // namespace detail

/// A parameter that takes an array of T, or of any record with its structure,
/// such as a struct of the caller's own.
template <HostRecord T>
struct ArrayLike : AnyArray {
  template <HostRecord Other>
    requires std::same_as<typename detail::Structure<Other>::type,
                          typename detail::Structure<T>::type>
  ArrayLike(const Array<Other> &array) : AnyArray(array) {}
};

/// A kernel whose code is in the program. `Typed` holds a launcher, and has a
/// call operator for each signature.
template <typename Typed, const std::span<const unsigned char> &Bundle>
struct EmbeddedKernel {
  /// The same kernel, for arguments whose types are known only at run time.
  static const PrecompiledKernel &untyped() {
    // Never destroyed: at exit, the device's driver may have gone first.
    static const auto *const kernel =
        new PrecompiledKernel(KernelBundle::parse(std::as_bytes(Bundle)));
    return *kernel;
  }

  bool supports(const Device &device) const {
    return untyped().supports(device);
  }
  void load(const Device &device) const { untyped().load(device); }
  /// `kernel[{grid, block}](arguments...)` queues a launch.
  Typed operator[](LaunchConfig config) const {
    return {untyped()[std::move(config)]};
  }
  Typed forall(int64_t items, OptionalStream stream = {}) const {
    return {untyped().forall(items, std::move(stream))};
  }
};

} // namespace kdsl

#endif // KDSL_RUNTIME_EMBEDDEDKERNEL_H
