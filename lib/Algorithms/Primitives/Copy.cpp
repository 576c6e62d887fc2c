// The members of AnyArray that may need a kernel.

#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Overlap.h"

using namespace kdsl;
using namespace kdsl::planning;

/// The memory of a contiguous array.
static Buffer bytesOf(const AnyArray &array) {
  return array.buffer().slice(
      array.address() - array.buffer().address(),
      AnyArray::bytesFor(array.element(), array.shape()));
}

AnyArray AnyArray::copy(const OptionalStream &stream) const {
  AnyArray result = emptyOn(device(), stream, element(), shape());
  result.copyFrom(*this, stream);
  return result;
}

void AnyArray::copyFrom(const AnyArray &from,
                        const OptionalStream &stream) const {
  if (!from.element().hasSameStructure(element()))
    rt::refuse("cannot copy ", from.element().str(), " into an array of ",
               element().str(), "; use planCopy with a Transform::cast");
  if (from.device() != device())
    rt::refuse("cannot copy from ", from.device().info().id, " to ",
               device().info().id, "; go through the host");
  if (buffer().isPlaceholder() || from.buffer().isPlaceholder())
    rt::refuse("a placeholder has no memory to read or write");
  AnyArray source = from.broadcastTo(shape());
  if (size() == 0)
    return;
  if (overlap(*this, source, int64_t(source.address() - address())))
    return copyFrom(from.copy(stream), stream);
  if (layout() != Layout::Strided && source.hasLayout(layout()))
    return bytesOf(*this).copyFrom(bytesOf(source), stream);
  auto addSteps = [](CallBuilder &builder, const AnyArray &source,
                     const AnyArray &target) {
    planCopy(builder, source, target);
  };
  call(stream, addSteps, source, *this);
}

void AnyArray::fill(const Operand &value, const OptionalStream &stream) const {
  auto addSteps = [](CallBuilder &builder, const AnyArray &array,
                     const Operand &value) {
    Output output(array);
    std::vector<unsigned> axes = firstAxes(array.rank());
    sortByStride(output, axes);
    Accessor sink = output.writer({axes}, value.type());
    int64_t groupSize = fitGroupSize(builder, 256),
            perItem = std::clamp<int64_t>(16 / array.element().size(), 1, 16);
    builder.launch(
        Symbol::library("primitives.copy", "make_fill")(sink.function, perItem),
        gridFor(builder, ceilDiv(array.size(), groupSize * perItem)), groupSize,
        {sink.argument, array.size(), value});
  };
  call(stream, addSteps, *this, value.convertTo(element()));
}
