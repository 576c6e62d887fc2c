#include "kdsl/Runtime/ABI/Format.h"
#include "kdsl/Runtime/Core/Internal/Arguments.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

void ArgumentPacker::append(const void *value, size_t size) {
  size_t start = (used + size - 1) & ~(size - 1);
  // Past the capacity only the count goes on, for the message.
  if (start + size <= capacity) {
    std::memset(&storage[used], 0, start - used);
    std::memcpy(&storage[start], value, size);
    starts[count++] = start;
  }
  used = start + size;
}

std::span<const std::byte> ArgumentPacker::bytes() const {
  if (used > capacity)
    fail(Error::Kind::Launch, "the arguments of kernel '", kernel, "' take ",
         used, " bytes; the limit is ", capacity);
  return {storage.data(), used};
}

bool ArgumentPacker::addScalar(ScalarKind kind, const Slot &slot) {
  Slot converted;
  Conversion outcome = convertScalar(slot, kind, converted);
  if (outcome == Conversion::OutOfRange)
    reason = concat(formatValue(slot.scalar, slot.bytes), " does not fit in ",
                    nameOf(kind));
  if (outcome != Conversion::Done)
    return false;
  size_t size = sizeOf(kind), part = isComplex(kind) ? size / 2 : size;
  for (size_t offset = 0; offset < size; offset += part)
    append(converted.bytes + offset, part);
  return true;
}

/// Two records of one name may differ, so this shows the fields.
static std::string spellOut(const Type &type) {
  if (!type.isRecord() || type.isNone())
    return type.str();
  std::string fields;
  for (size_t i = 0; i < type.members().size(); ++i)
    fields += concat(i ? ", " : "", type.fieldNames()[i], ": ",
                     spellOut(type.members()[i]));
  return concat(type.name(), "(", fields, ")");
}

bool ArgumentPacker::addArray(const Type &type, const AnyArray &array) {
  if (!array.element().hasSameStructure(type.element())) {
    if (type.element().isRecord())
      reason = concat("the elements must be ", spellOut(type.element()),
                      ", not ", spellOut(array.element()));
    return false;
  }
  if (array.rank() != type.rank())
    return false;
  if (!array.hasLayout(type.layout())) {
    reason =
        concat("the shape ", array.shape().str(), " with strides ",
               array.strides().str(), " is not ",
               type.layout() == Layout::C ? "C" : "Fortran", "-contiguous");
    return false;
  }
  append(array.address());
  for (int64_t extent : array.shape())
    append(extent);
  if (type.layout() == Layout::Strided)
    for (int64_t stride : array.strides())
      append(stride);
  return true;
}

bool ArgumentPacker::addValue(const Type &type, const Slot *slot) {
  if (slot->kind == Type::Kind::Scalar)
    return type.isScalar() && addScalar(type.scalar(), *slot);
  if (slot->kind == Type::Kind::Array)
    return type.isArray() && addArray(type, *slot->array);
  if (type.isScalar() || type.isArray() ||
      slot->members != type.members().size())
    return false;
  if (type.isRecord() && slot->kind == Type::Kind::Record &&
      !std::ranges::equal(slot->names->fields, type.fieldNames()))
    return false;
  ++slot;
  return std::ranges::all_of(type.members(), [&](const Type &member) {
    return addValue(member, std::exchange(slot, skipArgument(slot)));
  });
}

void ArgumentPacker::add(const std::string &parameter, const Type &type,
                         const Slot *slot) {
  if (!addValue(type, slot))
    refuse("argument '", parameter, "' of kernel '", kernel, "' must be ",
           spellOut(type), ", not ", spellOut(typeOfArgument(slot)),
           reason.empty() ? "" : ": ", reason);
}
