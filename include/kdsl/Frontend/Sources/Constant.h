// Compile-time values that the host hands to a module.

#ifndef KDSL_FRONTEND_SOURCES_CONSTANT_H
#define KDSL_FRONTEND_SOURCES_CONSTANT_H

#include "kdsl/Runtime/ABI/Type.h"

#include <concepts>
#include <variant>

namespace kdsl {

struct HostObject;

/// An argument of a factory: a number, a string, a type, a tuple, something
/// that the module or the library names, or what another factory returns.
class Constant {
public:
  /// Source text, evaluated among the module's globals.
  struct Expression {
    std::string text;
    /// If not empty, the library's file whose globals are meant instead.
    std::string libraryFile = {};
  };
  using Tuple = std::vector<Constant>;
  struct Call {
    /// The callee, then its arguments.
    Tuple items;
    /// The names of the last arguments.
    std::vector<std::string> keywords;
  };
  using Storage =
      std::variant<bool, int64_t, uint64_t, double, std::string, Type, Tuple,
                   Expression, Call, std::shared_ptr<const HostObject>>;

  Constant(bool value) : storage(value) {}
  template <std::signed_integral T>
  Constant(T value) : storage(int64_t(value)) {}
  template <std::unsigned_integral T>
  Constant(T value) : storage(uint64_t(value)) {}
  Constant(double value) : storage(value) {}
  Constant(const char *text) : storage(std::string(text)) {}
  Constant(std::string text) : storage(std::move(text)) {}
  Constant(ScalarKind type) : storage(Type(type)) {}
  Constant(Type type) : storage(std::move(type)) {}
  /// Is equal to its copies only.
  Constant(std::shared_ptr<const HostObject> object)
      : storage(std::move(object)) {}

  static Constant tuple(Tuple items) { return {Storage(std::move(items)), 0}; }
  /// A device function or any other global of the module, such as "add" or
  /// "ops.maximum".
  static Constant named(std::string name) {
    return {Storage(Expression{std::move(name)}), 0};
  }
  /// A global of one of the library's modules, whatever this module imports.
  /// `file` is what follows `kdsl.` in an import, such as "operations".
  static Constant library(std::string file, std::string name) {
    return {Storage(Expression{std::move(name), std::move(file)}), 0};
  }
  /// What this factory or type gives when it is called at compile time. The
  /// last of `arguments` are passed by the names in `keywords`.
  Constant call(Tuple arguments, std::vector<std::string> keywords = {}) const {
    arguments.insert(arguments.begin(), *this);
    return {Storage(Call{std::move(arguments), std::move(keywords)}), 0};
  }

  const Storage &value() const { return storage; }

private:
  Constant(Storage storage, int) : storage(std::move(storage)) {}

  Storage storage;
};

} // namespace kdsl

#endif // KDSL_FRONTEND_SOURCES_CONSTANT_H
