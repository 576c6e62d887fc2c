// What an expression evaluates to.
//
// The front end is a partial evaluator: it runs what is known at compile time,
// and emits IR for the rest. So a value is a tree whose structure is always
// known, and whose leaves, numbers and addresses, may be SSA values.

#ifndef KDSL_FRONTEND_SEMANTICS_VALUE_H
#define KDSL_FRONTEND_SEMANTICS_VALUE_H

#include "Numbers/Number.h"

#include "kdsl/Dialect/Ops.h"

#include <functional>

namespace kdsl::frontend {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

class Heap;
struct Frame;

class Value {
public:
  enum class Kind : uint8_t {
    // States of a variable, which no expression evaluates to.
    Unassigned,
    /// Nothing will read it, so at a join it agrees with anything.
    Dead,
    /// Its assignment had an error, which has been reported.
    Poisoned,
    Conflict,

    None,
    Number,
    Tuple,
    Array,
    Matrix,
    Tiles,
    Pipeline,
    String,
    Message,
    List,
    Dict,
    Range,
    Rows,
    Slice,
    Type,
    Enumeration,
    Generator,
    Signature,
    Hint,
    Function,
    Builtin,
    Bound,
    Module,
    Unusable,
  };

  Value(Kind kind = Kind::Unassigned) : valueKind(kind) {}
  Value(const Number &number) : valueKind(Kind::Number), scalar(number) {}
  Value(Type type);
  static Value none() { return Kind::None; }
  static Value string(std::string text);

  /// An immutable object, shared by the copies of the value.
  template <typename T>
  static Value make(T object) {
    return {T::kind, std::make_shared<T>(std::move(object))};
  }
  /// An object that a Heap or a static table owns.
  template <typename T>
  static Value refer(const T &object) {
    return {T::kind, {std::shared_ptr<void>(), &object}};
  }

  Kind kind() const { return valueKind; }
  bool is(Kind kind) const { return valueKind == kind; }

  /// These give null for a value of another kind.
  template <typename T>
  const T *as() const {
    return is(T::kind) ? static_cast<const T *>(object.get()) : nullptr;
  }
  const Number *number() const { return is(Kind::Number) ? &scalar : nullptr; }
  const Type *type() const;

  /// Whether this is the integer or bool constant `value`.
  bool equals(Int128 value) const { return number() && scalar.equals(value); }
  /// Python's `is`, for everything but numbers.
  bool isSameObject(const Value &other) const {
    return valueKind == other.valueKind && object == other.object;
  }

private:
  Value(Kind kind, std::shared_ptr<const void> object)
      : valueKind(kind), object(std::move(object)) {}

  Kind valueKind;
  Number scalar;
  std::shared_ptr<const void> object;
};

/// Paths joined with values that have no common type. It is an error only if
/// the variable is read.
struct Conflict {
  static constexpr auto kind = Value::Kind::Conflict;
  std::string first, second;
  SourceRange join;
};

/// A tuple, or a record if `record` is set. Make one with makeTuple.
struct Tuple {
  static constexpr auto kind = Value::Kind::Tuple;
  std::vector<Value> items;
  std::optional<Type> record;
  /// Of the whole tree. Bounding them bounds every walk over a value.
  size_t size = 1, depth = 1;
  /// Cached, since walking the tree would take time that no limit counts.
  bool isCompileTime = true, holdsOpenNumber = false;
};

struct Array {
  static constexpr auto kind = Value::Kind::Array;
  Type type;
  ir::Space space;
  /// The address of the first element.
  mlir::Value base;
  /// The parameter or allocation that `base` came from. It is in scope
  /// everywhere, so it stands in for `base` on paths that have none.
  mlir::Value root;
  /// All int64, with strides in elements.
  SmallVector<Number, 2> shape, strides;
  /// For reports. Empty where it depends on the path taken.
  std::string name;

  /// The evaluations of `local.array` in run-time loops that it may come from,
  /// in ascending order. Each has several buffers if a loop keeps its arrays.
  SmallVector<size_t, 0> origins = {};
  /// Which buffer of its origin it lies in.
  Number buffer = Number::zero(ScalarKind::Int32);
  /// In a view of one field, the size of the records that the strides count.
  /// Otherwise 0.
  size_t recordSize = 0;

  size_t strideBytes() const {
    return recordSize ? recordSize : type.element().size();
  }

  /// All the numbers above.
  auto numbers() {
    return llvm::concat<Number>(shape, strides,
                                llvm::MutableArrayRef<Number>(buffer));
  }
  auto numbers() const {
    return llvm::concat<const Number>(shape, strides, ArrayRef(buffer));
  }
};

struct Sides {
  unsigned rows = 1, columns = 1;

  bool operator==(const Sides &) const = default;
};

/// A value that the whole group holds.
struct Matrix {
  static constexpr auto kind = Value::Kind::Matrix;
  Sides sides;
  ScalarKind element;
  mlir::Value ssa;
};

/// What `kdsl.tiles` gives: one tile of an array for each step of a loop.
struct Tiles {
  static constexpr auto kind = Value::Kind::Tiles;
  Sides sides;
  ScalarKind element;
  mlir::Value ssa;
};

/// What `kdsl.pipeline` gives, for a `for` to run through.
struct Pipeline {
  static constexpr auto kind = Value::Kind::Pipeline;
  Number steps;
  std::vector<Tiles> tiles;
  /// 0 if the target chooses.
  unsigned stages = 0;
  /// Where `enumerate` starts counting, if it has been applied.
  std::optional<Number> firstCount;
};

struct String {
  static constexpr auto kind = Value::Kind::String;
  std::string text;
};

/// An f-string with run-time fields, which only `print` and `assert` take.
struct Message {
  static constexpr auto kind = Value::Kind::Message;
  std::vector<Value> parts;
  /// If not empty, the format specification of its one part, a real number.
  std::string spec = {};
};

/// Lists and dicts hold compile-time values. Only the job whose heap is `owner`
/// may change one, so no specialisation can affect another.
struct List {
  static constexpr auto kind = Value::Kind::List;
  const Heap *owner;
  mutable std::vector<Value> items;
  /// Set in an `np.array`, whose items are all numbers of this type, or all
  /// arrays of one shape.
  std::optional<ScalarKind> dtype = {};
};

struct Dict {
  static constexpr auto kind = Value::Kind::Dict;
  const Heap *owner;
  mutable std::vector<Value> keys, values;
  /// From a key's canonical text to its position.
  mutable llvm::StringMap<size_t> positions;
};

struct Range {
  static constexpr auto kind = Value::Kind::Range;
  Number start, stop, step;
  bool unrolled = false;

  bool isKnown() const { return start.known && stop.known && step.known; }
  /// Of a known range.
  Int128 size() const;
};

/// What `zip`, `enumerate` or `reversed` gives where the length is known only
/// at run time. A `for` runs through it.
struct Rows {
  static constexpr auto kind = Value::Kind::Rows;
  Number count;
  /// What `item` reads.
  std::vector<Value> sources;
  std::function<Value(Context &, const Number &position)> item;
};

/// Each part is an integer or None.
struct Slice {
  static constexpr auto kind = Value::Kind::Slice;
  Value start, stop, step;
};

/// A class that derives from `Enum` or `IntEnum`.
struct Enumeration {
  static constexpr auto kind = Value::Kind::Enumeration;
  std::string name;
  /// A member of an `IntEnum` is an integer literal, and any other a record of
  /// one field: its value if all are integers, or else its position.
  Type type;
  /// In order, with no aliases.
  std::vector<Value> members = {}, values = {};
  std::vector<std::string> names = {};
  /// From each name, aliases too, to its position.
  llvm::StringMap<size_t> positions = {};
};

/// A generator expression in device code, on its way to a builtin that
/// `takesGenerators`.
struct Generator {
  static constexpr auto kind = Value::Kind::Generator;
  /// See `Comprehension::fold`.
  Value fold, items;
};

/// What Numba writes as `float32(int32, float32[:])`.
struct Signature {
  static constexpr auto kind = Value::Kind::Signature;
  /// A type, or None for void.
  Value result;
  std::vector<Value> parameters;
};

/// Something from `typing` or `enum`, or another marker with no parts.
struct Hint {
  static constexpr auto kind = Value::Kind::Hint;
  enum Meaning {
    Any,
    NamedTuple,
    Tuple,
    Final,
    Void,
    Enum,
    IntEnum,
    Auto,
    NotImplemented
  } meaning = Any;
};

/// What a declaration demands of a value.
struct Annotation {
  /// Unset if anything will do.
  std::optional<Type> type;
  /// Written as Python's `int` or `float`, which a literal already is.
  bool keepsLiterals = false;
  /// Written as None or void.
  bool isVoid = false;
};

struct Argument {
  Value value;
  SourceRange range;
  StringRef keyword;

  /// False for an optional parameter that the call left out.
  explicit operator bool() const { return !value.is(Value::Kind::Unassigned); }
};
using Arguments = ArrayRef<Argument>;

struct Function {
  static constexpr auto kind = Value::Kind::Function;
  enum class Role {
    /// Undecorated: it runs at compile time.
    Factory,
    /// A lambda, or a `def` in device code: it runs as its caller does.
    Lambda,
    Device,
    Kernel,
  };

  const ast::FunctionDef *definition;
  Frame *enclosing;
  Role role;
  Rules rules;
  bool fastMath = false;
  /// 0 if the target chooses.
  unsigned waveSize = 0;
  /// 0 if the kernel takes groups of any size.
  unsigned maxGroupSize = 0;
  /// 0 unless it takes groups of one size only.
  unsigned groupSize = 0;
  /// What the decorator was given, if anything.
  Argument signature;
  /// One for each parameter; Unassigned where there is no default.
  std::vector<Value> defaults;
  /// One for each parameter, then the result's. Empty until first needed, so
  /// that an annotation may name a record defined further down.
  mutable std::vector<Annotation> annotations;

  StringRef name() const { return definition->name.text; }
};

struct Builtin {
  static constexpr auto kind = Value::Kind::Builtin;
  /// Gets one argument for each parameter, then any variadic ones.
  using Body = std::function<Value(Context &, Arguments)>;

  StringRef name;
  SmallVector<StringRef> parameters;
  unsigned required = 0;
  /// Takes any number of positional arguments; its parameters are keywords.
  bool variadic = false;
  /// Is called, with no arguments, as soon as it is named.
  bool isProperty = false;
  /// Takes matrices in place of numbers, element by element.
  bool isElementwise = false;
  /// Takes a Generator as its first argument.
  bool takesGenerators = false;
  /// What the name means in an annotation, as `int` does.
  std::optional<ScalarKind> asType;
  Body body;
};

/// A function with its first arguments given: a method, or a decorator with its
/// options.
struct Bound {
  static constexpr auto kind = Value::Kind::Bound;
  Value callee;
  std::vector<Argument> arguments;
};

/// A built-in module, a source file, or a folder of source files.
struct Module {
  static constexpr auto kind = Value::Kind::Module;
  std::string name;
  /// Of a built-in module.
  llvm::StringMap<Value> members;
  /// Of a file.
  Frame *globals = nullptr;
  /// The folder itself, or the one that holds the file. Of the built-in
  /// modules only `kdsl` has one: the library.
  std::optional<std::string> directory;
  /// Of a built-in module: the library's file that has its other members.
  StringRef library = {};
};

/// What the host has captured, but cannot hand over.
struct Unusable {
  static constexpr auto kind = Value::Kind::Unusable;
  std::string reason;
};

Value makeTuple(Context &context, std::vector<Value> items,
                std::optional<Type> record = {});

/// The type that `value` would have as a kernel's parameter, if it has one.
std::optional<Type> typeOf(const Value &value);

/// For messages: the value's type, or what kind of thing it is.
std::string describe(const Value &value);

/// Calls `visit` on each SSA value in `value`.
void forEachSSA(const Value &value,
                llvm::function_ref<void(mlir::Value)> visit);

/// Whether no part of `value` is computed by the kernel.
bool isCompileTime(const Value &value);

inline ir::Signedness signednessOf(ScalarKind kind) {
  return isSigned(kind) ? ir::Signedness::Signed : ir::Signedness::Unsigned;
}

} // namespace kdsl::frontend

#endif // KDSL_FRONTEND_SEMANTICS_VALUE_H
