// How C++ names what is written in the language.

#ifndef KDSL_PLAN_SYMBOL_H
#define KDSL_PLAN_SYMBOL_H

#include "kdsl/JIT/Module.h"

namespace kdsl {

namespace planning {
class Call;
} // namespace planning

/// A compile-time value, such as a device function, a factory, a number or a
/// type, together with the module that names it.
///
///   Symbol(module, "blend")
///   Symbol(module, "make_clamp")(0, 255)
///   Symbol::library("transforms", "square")
///
/// One symbol may draw on the library and on one module of the user's.
class KDSL_API Symbol {
public:
  template <std::convertible_to<Constant> Value>
  Symbol(Value value) : constant(std::move(value)) {}
  /// A global of `module`, or any expression of its globals.
  Symbol(Module module, std::string name);
  /// A global of the library's module `kdsl.<file>`.
  static Symbol library(std::string file, std::string name);
  static Symbol tuple(const std::vector<Symbol> &items);

  /// What this factory returns.
  Symbol call(const std::vector<Symbol> &arguments) const;
  template <typename... Arguments>
  Symbol operator()(const Arguments &...arguments) const {
    return call({Symbol(arguments)...});
  }
  /// What this factory or record type gives for arguments that have names.
  ///
  ///   Symbol(module, "Tile").with({{"rows", 64}, {"columns", 32}})
  Symbol
  with(const std::vector<std::pair<std::string, Symbol>> &arguments) const;

  /// The kernel that this is. Equal symbols share it, and so its compilations.
  Kernel kernel() const;
  /// The type that this device function returns.
  Type resultType(const std::vector<Type> &arguments) const;

private:
  friend planning::Call;
  /// The constants of `symbols`, whose module becomes this one's.
  Constant::Tuple gather(const std::vector<Symbol> &symbols);

  Constant constant;
  /// Absent where the library is enough.
  std::optional<Module> module;
};

} // namespace kdsl

#endif // KDSL_PLAN_SYMBOL_H
