// Tensors of other libraries, by DLPack 1.

#include "Binding.h"

#include "kdsl/DLPack.h"

using namespace kdsl;
using namespace kdsl::python;

namespace {
// Debian's dlpack.h is older than these two. Their layout is DLPack's ABI.
struct Version {
  uint32_t major, minor;
};

struct VersionedTensor {
  Version version;
  void *manager_ctx; // NOLINT(readability-identifier-naming)
  void (*deleter)(VersionedTensor *);
  uint64_t flags;
  DLTensor dl_tensor; // NOLINT(readability-identifier-naming)
};

/// What a tensor's class offers as `__dlpack_c_exchange_api__`.
struct ExchangeApi {
  Version version;
  const void *older, *allocate, *toManaged, *fromManaged;
  int (*borrow)(void *object, DLTensor *tensor);
  int (*currentStream)(DLDeviceType type, int32_t id, void **stream);
};
} // namespace

template <typename Managed>
static constexpr const char *usedName =
    dlpack::Versioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";
template <typename Managed>
static constexpr const char *freshName =
    usedName<Managed> + std::string_view("used_").size();

template <typename Managed>
static void deleteTensor(void *pointer) noexcept {
  if (auto *managed = static_cast<Managed *>(pointer); managed->deleter)
    managed->deleter(managed);
}

template <typename Managed>
static nb::object exportAs(const AnyArray &array) {
  return nb::steal(PyCapsule_New(
      toDLPack<Managed>(array), freshName<Managed>, [](PyObject *capsule) {
        if (PyCapsule_IsValid(capsule, freshName<Managed>))
          deleteTensor<Managed>(
              PyCapsule_GetPointer(capsule, freshName<Managed>));
      }));
}

/// A deleter may take the GIL, so it must not run on the runtime's thread.
template <typename Managed>
static AnyArray importAs(nb::handle capsule) {
  auto *managed = static_cast<Managed *>(
      PyCapsule_GetPointer(capsule.ptr(), freshName<Managed>));
  if (!managed || PyCapsule_SetName(capsule.ptr(), usedName<Managed>))
    throw nb::python_error();
  AnyArray array =
      fromDLPack(managed->dl_tensor,
                 keepAlive(nb::capsule(managed, deleteTensor<Managed>)));
  if constexpr (dlpack::Versioned<Managed>)
    if (managed->flags & dlpack::readOnlyFlag)
      return array.readOnly();
  return array;
}

/// Null unless `type` has the interface.
static const ExchangeApi *exchangeApiOf(nb::handle type) {
  static const nb::handle name = nb::str("__dlpack_c_exchange_api__").release();
  nb::object capsule = nb::getattr(type, name, nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api"))
    return nullptr;
  const auto *api = static_cast<const ExchangeApi *>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  return api->version.major == 1 && api->borrow ? api : nullptr;
}

/// PyTorch may keep a negation or a conjugation in a flag, which DLPack loses.
static bool isLazy(nb::handle tensor, DLDataType type) {
  static const nb::handle negated = nb::str("is_neg").release(),
                          conjugated = nb::str("is_conj").release();
  auto holds = [&](nb::handle name) {
    nb::object method = nb::getattr(tensor, name, nb::none());
    return !method.is_none() && nb::cast<bool>(method());
  };
  return holds(negated) || (type.code == kDLComplex && holds(conjugated));
}

std::optional<std::pair<AnyArray, void *>>
python::borrowTensor(nb::handle object) {
  // Opening a device by its name takes longer than a launch.
  static auto &devices = *new std::map<std::pair<int, int>, Device>;
  const ExchangeApi *api = exchangeApiOf(object.type());
  DLTensor tensor;
  void *stream = nullptr;
  if (!api)
    return std::nullopt;
  if (api->borrow(object.ptr(), &tensor))
    throw nb::python_error();
  auto [type, id] = tensor.device;
  if ((type != kDLCUDA && type != kDLROCM) || !tensor.strides ||
      isLazy(object, tensor.dtype))
    return std::nullopt;
  if (api->currentStream(type, id, &stream))
    throw nb::python_error();
  auto device = devices.find({type, id});
  if (device == devices.end())
    device = devices.emplace(std::pair(type, id), dlpack::decode(tensor.device))
                 .first;
  size_t rank = tensor.ndim;
  return std::pair(
      wrapArray(
          device->second, static_cast<char *>(tensor.data) + tensor.byte_offset,
          dlpack::decode(tensor.dtype), Shape(std::span(tensor.shape, rank)),
          Shape(std::span(tensor.strides, rank))),
      stream);
}

void python::bindDLPack(nb::module_ &m) {
  m.def("to_dlpack", [](const AnyArray &array, bool isVersioned) {
    return isVersioned ? exportAs<VersionedTensor>(array)
                       : exportAs<DLManagedTensor>(array);
  });
  m.def("from_dlpack", [](nb::handle capsule) {
    return PyCapsule_IsValid(capsule.ptr(), freshName<VersionedTensor>)
               ? importAs<VersionedTensor>(capsule)
               : importAs<DLManagedTensor>(capsule);
  });
}
