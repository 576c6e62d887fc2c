// Arguments, and the types that they have of themselves.

#include "kdsl/Runtime/ABI/Format.h"
#include "kdsl/Runtime/Core/Internal/Arguments.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

Argument::Argument(AnyArray array) : array(std::move(array)) {
  root.kind = Type::Kind::Array;
}

Argument Argument::tuple(std::vector<Argument> members) {
  Argument result;
  result.root.kind = Type::Kind::Tuple;
  result.root.members = members.size();
  result.members = std::move(members);
  return result;
}

Argument Argument::record(const detail::RecordNames &names,
                          std::vector<Argument> members) {
  Argument result = tuple(std::move(members));
  result.root.kind = Type::Kind::Record;
  result.root.names = &names;
  return result;
}

const detail::RecordNames &detail::noneNames() {
  static const auto *names = new RecordNames(Type::none().name(), "");
  return *names;
}

Argument Argument::convertTo(ScalarKind kind) const {
  Argument result;
  Conversion outcome = root.kind == Type::Kind::Scalar
                           ? convertScalar(root, kind, result.root)
                           : Conversion::LosesKind;
  if (outcome == Conversion::OutOfRange)
    refuse(formatValue(root.scalar, root.bytes), " does not fit in ",
           nameOf(kind));
  if (outcome == Conversion::LosesKind)
    refuse(typeOfArgument(flatten({this, 1}).data()).str(),
           " does not convert to ", nameOf(kind));
  return result;
}

std::vector<Slot> Argument::flatten(std::span<const Argument> arguments) {
  std::vector<Slot> slots;
  for (const Argument &argument : arguments) {
    slots.push_back(argument.root);
    if (argument.array)
      slots.back().array = &*argument.array;
    std::ranges::copy(flatten(argument.members), std::back_inserter(slots));
  }
  return slots;
}

const Slot *rt::skipArgument(const Slot *slot) {
  for (size_t pending = 1; pending; --pending)
    pending += (slot++)->members;
  return slot;
}

Type rt::typeOfArgument(const Slot *slot) {
  if (slot->kind == Type::Kind::Scalar)
    return slot->scalar;
  if (slot->kind == Type::Kind::Array)
    return slot->array->type();
  std::vector<Type> members;
  for (const Slot *member = slot + 1; members.size() < slot->members;
       member = skipArgument(member))
    members.push_back(typeOfArgument(member));
  if (slot->kind == Type::Kind::Tuple)
    return Type::tuple(std::move(members));
  return Type::record(slot->names->name, slot->names->fields,
                      std::move(members));
}

bool rt::argumentHasType(const Slot *slot, const Type &type) {
  if (slot->kind != type.kind())
    return false;
  if (type.isScalar())
    return slot->scalar == type.scalar();
  if (type.isArray())
    return slot->array->rank() == type.rank() &&
           slot->array->layout() == type.layout() &&
           slot->array->element() == type.element();
  if (slot->members != type.members().size())
    return false;
  if (type.isRecord() &&
      (slot->names->name != type.name() ||
       !std::ranges::equal(slot->names->fields, type.fieldNames())))
    return false;
  ++slot;
  return std::ranges::all_of(type.members(), [&](const Type &member) {
    return argumentHasType(std::exchange(slot, skipArgument(slot)), member);
  });
}

void rt::requireArgumentCount(std::span<const Slot> slots, size_t expected,
                              const std::string &kernel) {
  // Every slot but an argument's first is some other slot's member.
  size_t count = slots.size();
  for (const Slot &slot : slots)
    count -= slot.members;
  if (count != expected)
    refuse("kernel '", kernel, "' takes ", expected,
           expected == 1 ? " argument" : " arguments", ", not ", count);
}
