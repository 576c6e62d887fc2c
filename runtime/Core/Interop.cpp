#include "kdsl/Runtime/Core/Interop.h"

#include "kdsl/Runtime/ABI/Reach.h"
#include "kdsl/Runtime/Core/Internal/State.h"
#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;
using namespace kdsl::rt;

static Buffer wrap(const Device &device, DeviceAddress address, size_t bytes,
                   Owner owner) {
  if (bytes > INT64_MAX || address + bytes < address)
    refuse("cannot wrap ", bytes, " bytes: they leave the address space");
  auto memory = std::make_shared<BufferState>(Access::stateOf(device),
                                              BufferState::Kind::Wrapped);
  memory->owner = std::move(owner);
  return Access::make<Buffer>(std::move(memory), bytes ? address : 0, bytes);
}

static DeviceAddress addressOf(const void *pointer, bool isEmpty) {
  if (!pointer && !isEmpty)
    refuse("cannot wrap a null pointer");
  return reinterpret_cast<DeviceAddress>(pointer);
}

Buffer kdsl::wrapBuffer(const Device &device, const void *pointer, size_t bytes,
                        Owner owner) {
  return wrap(device, addressOf(pointer, bytes == 0), bytes, std::move(owner));
}

AnyArray kdsl::wrapArray(const Device &device, const void *first,
                         const Type &element, Shape shape,
                         const std::optional<Shape> &strides, Owner owner) {
  Shape steps = strides.value_or(shape.strides(Layout::C));
  std::optional<Reach> reach = reachOf(shape, steps);
  if (steps.rank() != shape.rank() || !reach)
    refuse("the strides ", steps.str(), " do not fit the shape ", shape.str());
  size_t bytes = AnyArray::bytesFor(element, reach->length);
  DeviceAddress lowest =
      addressOf(first, bytes == 0) - reach->below * element.size();
  return {wrap(device, lowest, bytes, std::move(owner)), element, shape, steps,
          reach->below};
}

Stream kdsl::wrapStream(const Device &device, void *handle) {
  if (!handle)
    return device;
  DeviceState &state = Access::stateOf(device);
  if (!state.isAsynchronous)
    refuse(state.info.id, " cannot use a HIP or CUDA stream");
  return Access::make<Stream>(
      own<StreamState>({state, static_cast<StreamHandle>(handle),
                        reinterpret_cast<StreamId>(handle), /*isWrapped=*/true},
                       [](const auto &) {}));
}

void *kdsl::nativeHandle(const Stream &stream) {
  return Access::stateOf(stream).handle;
}

void *kdsl::nativePointer(const AnyArray &array) {
  if (array.buffer().isPlaceholder())
    refuse("a placeholder has no memory to point to");
  Access::stateOf(array.buffer()).expose();
  return reinterpret_cast<void *>(array.address());
}
