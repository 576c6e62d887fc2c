// What the compiler is told of Python's functions and of what they capture.

#include "Binding.h"

using namespace kdsl;
using namespace kdsl::python;

using Members = HostObject::Members;

static Constant share(auto object) {
  return std::shared_ptr<const HostObject>(new HostObject{std::move(object)});
}

static Constant makeClass(int kind, nb::handle spec, Members values,
                          const Members &members,
                          const std::vector<int> &bindings) {
  using Class = HostObject::Class;
  Class made{Class::Kind(kind), toType(spec), std::move(values)};
  for (size_t i = 0; i < members.size(); ++i)
    made.members.push_back(
        {members[i].first, Class::Binding(bindings.at(i)), members[i].second});
  return share(std::move(made));
}

void python::bindConstants(nb::module_ &m) {
  using File = std::shared_ptr<const HostObject::File>;
  struct SourceFile {
    File file;
  };
  nb::class_<SourceFile>(m, "SourceFile")
      .def("__init__",
           [](SourceFile *self, std::string name, std::string text) {
             new (self) SourceFile{std::make_shared<HostObject::File>(
                 std::move(name), std::move(text))};
           });

  nb::class_<Constant>(m, "Constant")
      .def_static("real",
                  [](const std::string &hex) {
                    return Constant(nb::cast<double>(
                        nb::handle(reinterpret_cast<PyObject *>(&PyFloat_Type))
                            .attr("fromhex")(hex)));
                  })
      .def_static("integer", [](int64_t value) { return Constant(value); })
      .def_static("string",
                  [](std::string text) { return Constant(std::move(text)); })
      .def_static("type",
                  [](nb::handle spec) { return Constant(toType(spec)); })
      .def_static("items", Constant::tuple)
      .def_static("library", Constant::library)
      .def_static("call",
                  [](const Constant &callee, Constant::Tuple arguments,
                     std::vector<std::string> keywords) {
                    return callee.call(std::move(arguments),
                                       std::move(keywords));
                  })
      .def_static("function",
                  [](std::string name, const SourceFile &source, size_t begin,
                     size_t end, Members captures, Members annotations,
                     Members defaults) {
                    return share(HostObject::Function{
                        std::move(name), source.file, begin, end,
                        std::move(captures), std::move(annotations),
                        std::move(defaults)});
                  })
      .def_static("class_", makeClass)
      .def_static(
          "array",
          [](nb::handle spec, const Integers &shape, const nb::bytes &bytes) {
            const auto *first = static_cast<const std::byte *>(bytes.data());
            return share(HostObject::Array{
                toType(spec), shape, {first, first + bytes.size()}});
          })
      .def_static("namespace",
                  [](std::string name, Members members) {
                    return share(HostObject::Namespace{std::move(name),
                                                       std::move(members)});
                  })
      .def_static("imported",
                  [](std::string file, std::string expression,
                     const std::string & /*load*/) {
                    return share(HostObject::Import{std::move(file),
                                                    std::move(expression)});
                  })
      .def_static("unusable", [](std::string reason) {
        return share(HostObject::Unusable{std::move(reason)});
      });
}
