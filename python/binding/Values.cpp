// Types and arguments, from Python's objects.

#include "Binding.h"

using namespace kdsl;
using namespace kdsl::python;

namespace {
struct Record {
  const detail::RecordNames *names;
  nb::tuple members;
};
} // namespace

static constexpr std::string_view layoutLetters = "ACF";

Type python::toType(nb::handle spec) {
  if (nb::isinstance<nb::str>(spec))
    return scalarKindNamed(nb::cast<std::string>(spec)).value();
  auto kind = nb::cast<std::string>(spec[0]);
  if (kind == "array")
    return Type::array(
        toType(spec[1]), nb::cast<unsigned>(spec[2]),
        Layout(layoutLetters.find(nb::cast<std::string>(spec[3]))));
  std::vector<Type> members;
  for (nb::handle member : nb::object(spec[1]))
    members.push_back(toType(member));
  if (kind == "tuple")
    return Type::tuple(std::move(members));
  return Type::record(nb::cast<std::string>(spec[2]),
                      nb::cast<std::vector<std::string>>(spec[3]),
                      std::move(members));
}

nb::object python::fromType(const Type &type) {
  if (type.isScalar())
    return nb::cast(type.str());
  if (type.isArray())
    return nb::make_tuple("array", fromType(type.element()), type.rank(),
                          std::string(1, layoutLetters[size_t(type.layout())]));
  nb::list members, fields;
  for (const Type &member : type.members())
    members.append(fromType(member));
  if (!type.isRecord())
    return nb::make_tuple("tuple", nb::tuple(members));
  for (const std::string &field : type.fieldNames())
    fields.append(field);
  return nb::make_tuple("record", nb::tuple(members), type.name(),
                        nb::tuple(fields));
}

/// The classes of NumPy's numbers.
static std::vector<std::pair<nb::handle, ScalarKind>> &numpyScalars() {
  static std::vector<std::pair<nb::handle, ScalarKind>> classes;
  return classes;
}

bool python::readScalar(nb::handle object, detail::Slot &slot) {
  PyObject *pointer = object.ptr();
  auto set = [&](auto value) {
    return slot = detail::makeSlots(value)[0], true;
  };
  if (PyFloat_CheckExact(pointer))
    return set(PyFloat_AsDouble(pointer));
  if (PyBool_Check(pointer))
    return set(pointer == Py_True);
  if (PyLong_CheckExact(pointer)) {
    if (int64_t value; nb::try_cast(object, value))
      return set(value);
    if (uint64_t value; nb::try_cast(object, value))
      return set(value);
    throw Error(Error::Kind::Argument,
                "an integer argument does not fit in 64 bits");
  }
  if (PyComplex_CheckExact(pointer))
    return set(std::complex(PyComplex_RealAsDouble(pointer),
                            PyComplex_ImagAsDouble(pointer)));
  for (auto [type, kind] : numpyScalars()) {
    if (!object.type().is(type))
      continue;
    Py_buffer view;
    if (PyObject_GetBuffer(pointer, &view, PyBUF_SIMPLE))
      throw nb::python_error();
    slot = {.scalar = kind};
    std::memcpy(slot.bytes, view.buf, sizeOf(kind));
    PyBuffer_Release(&view);
    return true;
  }
  return false;
}

std::optional<AnyArray> python::borrowHostArray(nb::handle object,
                                                const Device &device) {
  static const nb::handle ndarray =
      nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  if (!object.type().is(ndarray))
    return std::nullopt;
  nb::object dtype = object.attr("dtype"), type = dtype.attr("type");
  auto known = std::ranges::find_if(
      numpyScalars(), [&](const auto &each) { return each.first.is(type); });
  if (known == numpyScalars().end() || !nb::cast<bool>(dtype.attr("isnative")))
    return std::nullopt;
  Py_buffer view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_STRIDES))
    throw nb::python_error();
  std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(
      &view, PyBuffer_Release);
  if (view.ndim > int(maxArrayRank) ||
      reinterpret_cast<uintptr_t>(view.buf) % view.itemsize)
    return std::nullopt;
  Shape shape(std::span(view.shape, view.ndim)), strides = shape;
  for (int axis = 0; axis < view.ndim; ++axis) {
    if (view.strides[axis] % view.itemsize)
      return std::nullopt;
    strides[axis] = view.strides[axis] / view.itemsize;
  }
  AnyArray array = wrapArray(device, view.buf, known->second, shape, strides);
  return view.readonly ? array.readOnly() : array;
}

template <typename Result, typename T, typename... Others>
static Result fromSlot(const detail::Slot &slot) {
  if constexpr (sizeof...(Others) > 0)
    if (slot.scalar != scalarKindOf<T>())
      return fromSlot<Result, Others...>(slot);
  T value;
  std::memcpy(static_cast<void *>(&value), slot.bytes, sizeof value);
  return value;
}

template <typename Result>
static Result convert(nb::handle object) {
  auto convertAll = [](nb::handle items) {
    std::vector<Result> members;
    for (nb::handle item : items)
      members.push_back(convert<Result>(item));
    return members;
  };
  if (detail::Slot slot; readScalar(object, slot))
    return fromSlot<Result, bool, int8_t, int16_t, int32_t, int64_t, uint8_t,
                    uint16_t, uint32_t, uint64_t, Float16, float, double,
                    std::complex<float>, std::complex<double>>(slot);
  if (object.is_none())
    return std::nullopt;
  if (nb::isinstance<nb::tuple>(object))
    return Result::tuple(convertAll(object));
  if (nb::isinstance<Record>(object)) {
    const auto &record = nb::cast<const Record &>(object);
    return Result::record(*record.names, convertAll(record.members));
  }
  if constexpr (std::same_as<Result, Operand>)
    if (nb::isinstance<Operand>(object))
      return nb::cast<Operand>(object);
  return nb::cast<const AnyArray &>(object);
}

Argument python::toArgument(nb::handle object) {
  return convert<Argument>(object);
}
Operand python::toOperand(nb::handle object) {
  return convert<Operand>(object);
}

Dim3 python::toDim3(const Integers &sizes) {
  if (sizes.empty() || sizes.size() > 3)
    throw Error(Error::Kind::Argument, "a launch has 1, 2 or 3 dimensions");
  Dim3 result = 1;
  std::ranges::copy(sizes, result.sizes.begin());
  result.rank = sizes.size();
  return result;
}

void python::bindValues(nb::module_ &m) {
  nb::class_<Record>(m, "Record")
      .def(
          "__init__",
          [](Record *self, const std::string &name, const std::string &fields,
             nb::tuple members) {
            // Plans keep pointers to these.
            static auto &known =
                *new std::map<std::pair<std::string, std::string>,
                              detail::RecordNames>;
            new (self) Record{
                &known.try_emplace({name, fields}, name, fields).first->second,
                std::move(members)};
          },
          nb::sig("def __init__(self, name: str, fields: str, members: "
                  "tuple[object, ...], /) -> None"));
  m.def("add_scalar_class", [](nb::object type, nb::handle spec) {
    numpyScalars().emplace_back(type.release(), toType(spec).scalar());
  });
  m.def("type_name", [](nb::handle spec) { return toType(spec).str(); });
}
