// Functions, classes and data that a Python program has made, as constants.
//
// The host has already run the code round a definition, so it hands over the
// values of what that names, and only the function's body is evaluated here.

#ifndef KDSL_FRONTEND_SOURCES_HOSTOBJECT_H
#define KDSL_FRONTEND_SOURCES_HOSTOBJECT_H

#include "kdsl/Frontend/Sources/Constant.h"
#include "kdsl/Runtime/ABI/Shape.h"

#include <optional>

namespace kdsl {

struct HostObject {
  using Members = std::vector<std::pair<std::string, Constant>>;

  /// A source file, whose lines end in line feeds.
  struct File {
    std::string name, text;
  };

  /// Runs as its caller does, unless a decorator is called with it.
  struct Function {
    std::string name;
    std::shared_ptr<const File> file;
    /// Bytes of the file: a `def` from the start of its line, or a `lambda`.
    size_t begin, end;
    /// The values of the names that its body reads from outside.
    Members captures = {};
    /// By parameter, and "return". These replace what the text has.
    Members annotations = {}, defaults = {};
  };

  /// The class of a record, or else an enum. Its own methods name a record's
  /// class by its type.
  struct Class {
    /// The fields of a generic record have the types of their values.
    enum class Kind { Record, GenericRecord, Enum, IntEnum };
    enum class Binding { Unbound, Instance, Property, Class };
    struct Member {
      std::string name;
      Binding binding;
      Constant value;
    };

    Kind kind;
    /// Of an enum, only the name counts, and of a generic record only the
    /// names.
    Type type;
    /// The defaults of a record's fields, or the members of an enum.
    Members values = {};
    std::vector<Member> members = {};
  };

  /// A constant array, in C order.
  struct Array {
    Type element;
    Shape shape;
    std::vector<std::byte> bytes;
  };

  /// A module or any other object, with the attributes that code reads of it.
  struct Namespace {
    std::string name;
    Members members;
  };

  /// An expression among the globals of a .kdsl file.
  struct Import {
    std::string file, expression;
  };

  /// What device code cannot use. To read it is an error that gives `reason`.
  struct Unusable {
    std::string reason;
  };

  std::variant<Function, Class, Array, Namespace, Import, Unusable> value;
};

} // namespace kdsl

#endif // KDSL_FRONTEND_SOURCES_HOSTOBJECT_H
