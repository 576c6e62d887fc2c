#include "kdsl/Plan/Operand.h"

#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;

Operand Operand::tuple(std::vector<Operand> members) {
  std::vector<Type> types;
  for (const Operand &member : members)
    types.push_back(member.type());
  Operand result(Type::tuple(std::move(types)));
  result.members = std::move(members);
  return result;
}

Operand Operand::tuple(const Shape &values) {
  return tuple(std::vector<Operand>(values.begin(), values.end()));
}

std::vector<AnyArray> Operand::arrays() const {
  std::vector<AnyArray> found;
  map([&](const Operand &leaf) -> Argument {
    if (!leaf.scalar)
      found.push_back(*leaf.view);
    return false;
  });
  return found;
}

Argument
Operand::map(const std::function<Argument(const Operand &)> &bind) const {
  if (scalar || view)
    return bind(*this);
  std::vector<Argument> arguments;
  for (const Operand &member : members)
    arguments.push_back(member.map(bind));
  return names ? Argument::record(*names, std::move(arguments))
               : Argument::tuple(std::move(arguments));
}

Operand Operand::record(const detail::RecordNames &names,
                        std::vector<Operand> members) {
  if (members.size() != names.fields.size())
    rt::refuse("the record ", names.name, " has ", names.fields.size(),
               " fields, not ", members.size());
  Operand result = tuple(std::move(members));
  std::span types = result.type().members();
  result.valueType =
      Type::record(names.name, names.fields, {types.begin(), types.end()});
  result.names = &names;
  return result;
}

Operand Operand::convertTo(const Type &type) const {
  if (valueType.hasSameStructure(type))
    return *this;
  if (scalar && !view && type.isScalar()) {
    Operand result(type);
    result.scalar = scalar->convertTo(type.scalar());
    return result;
  }
  if (scalar || view || type.isScalar() || type.isArray() ||
      members.size() != type.members().size() ||
      (names && type.isRecord() &&
       !std::ranges::equal(names->fields, type.fieldNames())))
    rt::refuse(valueType.str(), " does not convert to ", type.str());
  std::vector<Operand> converted;
  for (const Operand &member : members)
    converted.push_back(member.convertTo(type.members()[converted.size()]));
  return tuple(std::move(converted));
}
