// The attributes and methods of numbers, arrays, records and containers.

#include "Define.h"

#include "../Semantics/Arrays.h"
#include "../Semantics/Containers.h"
#include "../Semantics/Records.h"
#include "../Semantics/Views.h"

namespace kdsl::frontend {

namespace {
/// One table for each kind of value. A property is read without a call.
struct Methods {
  Methods();

  Module number, array, constantArray, list, dict, type;
};
} // namespace

static void defineProperty(Module &table, StringRef name, Builtin::Body body) {
  define(table, name, "self", std::move(body)).isProperty = true;
}

static void defineNumberMethods(Module &table) {
  defineProperty(table, "real", [](Context &, Arguments a) {
    return realPart(*a[0].value.number());
  });
  defineProperty(table, "imag", [](Context &, Arguments a) {
    return imagPart(*a[0].value.number());
  });
  define(table, "conjugate", "self", [](Context &context, Arguments a) {
    const Number &z = *a[0].value.number();
    if (!isComplex(z.kind()))
      return z;
    return makeComplex(context, realPart(z), -Term{context, imagPart(z)});
  });
  // The members of an `IntEnum` are plain integers.
  defineProperty(table, "value", [](Context &context, Arguments a) {
    return expectInteger(context, a[0], "a member of an IntEnum");
  });
  define(table, "bit_length", "self", [](Context &context, Arguments a) {
    Int128 value = expectConstantInteger(context, a[0], "the number");
    unsigned bits = 0;
    for (; value != 0; value /= 2)
      ++bits;
    return Number::literal(bits);
  });
}

static void defineArrayMethods(Module &table) {
  defineProperty(table, "shape", [](Context &context, Arguments a) {
    ArrayRef<Number> shape = a[0].value.as<Array>()->shape;
    return makeTuple(context, {shape.begin(), shape.end()});
  });
  defineProperty(table, "size", [](Context &context, Arguments a) {
    return arraySize(context, *a[0].value.as<Array>());
  });
  defineProperty(table, "ndim", [](Context &, Arguments a) {
    return Number::literal(a[0].value.as<Array>()->type.rank());
  });
  defineProperty(table, "dtype", [](Context &, Arguments a) {
    return a[0].value.as<Array>()->type.element();
  });
  defineProperty(table, "itemsize", [](Context &, Arguments a) {
    return Number::literal(a[0].value.as<Array>()->type.element().size());
  });
  defineProperty(table, "strides", [](Context &context, Arguments a) {
    const Array &array = *a[0].value.as<Array>();
    std::vector<Value> bytes;
    for (const Number &stride : array.strides)
      bytes.emplace_back(
          (Term{context, stride} * Number::int64(array.strideBytes())).value);
    return makeTuple(context, std::move(bytes));
  });
  defineProperty(table, "T", [](Context &, Arguments a) {
    return Value::make(transposeArray(*a[0].value.as<Array>()));
  });
  define(table, "reshape", "*", [](Context &context, Arguments a) {
    std::vector<Argument> extents = a.drop_front();
    if (a.size() == 2 && itemsOf(a[1].value)) {
      extents.clear();
      for (const Value &item : *itemsOf(a[1].value))
        extents.push_back({item, a[1].range});
    }
    return Value::make(reshapeArray(context, *a[0].value.as<Array>(), extents));
  });
  define(table, "view", "self, dtype", [](Context &context, Arguments a) {
    return Value::make(viewAs(context, *a[0].value.as<Array>(),
                              expectElementType(context, a[1], "'dtype'")));
  });
}

static void defineConstantArrayMethods(Module &table) {
  defineProperty(table, "shape", [](Context &context, Arguments a) {
    std::vector<Value> extents;
    for (size_t extent : shapeOfConstant(a[0].value))
      extents.emplace_back(Number::literal(extent));
    return makeTuple(context, std::move(extents));
  });
  defineProperty(table, "size", [](Context &, Arguments a) {
    return Number::literal(llvm::product_of(shapeOfConstant(a[0].value)));
  });
  defineProperty(table, "ndim", [](Context &, Arguments a) {
    return Number::literal(shapeOfConstant(a[0].value).size());
  });
  defineProperty(table, "dtype", [](Context &, Arguments a) {
    return Type(*a[0].value.as<List>()->dtype);
  });
}

static void defineListMethods(Module &table) {
  auto extend = [](Context &context, const Value &list, ArrayRef<Value> items) {
    requireMutable(context, list);
    context.allocate(items.size());
    llvm::append_range(list.as<List>()->items, items);
    return Value::none();
  };
  define(table, "append", "self, item", [=](Context &context, Arguments a) {
    return extend(context, a[0].value, a[1].value);
  });
  define(table, "extend", "self, items", [=](Context &context, Arguments a) {
    return extend(context, a[0].value, iterate(context, a[1]));
  });
  define(table, "pop", "self", [](Context &context, Arguments a) {
    requireMutable(context, a[0].value);
    std::vector<Value> &items = a[0].value.as<List>()->items;
    if (items.empty())
      context.fail(diag::emptySequence, "pop");
    Value last = std::move(items.back());
    items.pop_back();
    return last;
  });
}

static void defineDictMethods(Module &table) {
  define(table, "get", "self, key, default?",
         [](Context &context, Arguments a) {
           const Value *found =
               findKey(context, *a[0].value.as<Dict>(), a[1].value);
           return found ? *found : a[2] ? a[2].value : Value::none();
         });
  define(table, "keys", "self", [](Context &context, Arguments a) {
    return makeList(context, a[0].value.as<Dict>()->keys);
  });
  define(table, "values", "self", [](Context &context, Arguments a) {
    return makeList(context, a[0].value.as<Dict>()->values);
  });
  define(table, "items", "self", [](Context &context, Arguments a) {
    const Dict &dict = *a[0].value.as<Dict>();
    std::vector<Value> pairs;
    for (auto [key, value] : llvm::zip(dict.keys, dict.values))
      pairs.push_back(makeTuple(context, {key, value}));
    return makeList(context, std::move(pairs));
  });
}

/// The least or the greatest value of a type. A float's is infinite.
static Value extremeOf(Context &context, const Argument &self, bool greatest) {
  const Type &type = *self.value.type();
  ScalarKind kind = type.scalar();
  if (!type.isScalar() || isComplex(kind))
    failExpected(context, self, "a type with extremes",
                 "bool, an integer or a float");
  if (kind == ScalarKind::Bool)
    return Number::ofBool(greatest);
  if (isFloat(kind))
    return Number::ofFloat(greatest ? INFINITY : -INFINITY, kind);
  Int128 end = Int128(1) << (8 * sizeOf(kind) - isSigned(kind));
  return Number::ofInteger(greatest         ? end - 1
                           : isSigned(kind) ? -end
                                            : 0,
                           kind);
}

/// As NumPy's `dtype.kind`.
static std::string kindLetter(const Type &type) {
  return {type.isScalar() ? char(traitsOf(type.scalar()).family) : 'V'};
}

static void defineTypeMethods(Module &table) {
  defineProperty(table, "itemsize", [](Context &context, Arguments a) {
    return Number::literal(expectElementType(context, a[0], "the type").size());
  });
  defineProperty(table, "type",
                 [](Context &, Arguments a) { return a[0].value; });
  defineProperty(table, "kind", [](Context &context, Arguments a) {
    return Value::string(
        kindLetter(expectElementType(context, a[0], "the type")));
  });
  defineProperty(table, "least", [](Context &context, Arguments a) {
    return extremeOf(context, a[0], /*greatest=*/false);
  });
  defineProperty(table, "greatest", [](Context &context, Arguments a) {
    return extremeOf(context, a[0], /*greatest=*/true);
  });
}

Methods::Methods() {
  defineNumberMethods(number);
  defineArrayMethods(array);
  defineConstantArrayMethods(constantArray);
  defineListMethods(list);
  defineDictMethods(dict);
  defineTypeMethods(type);
}

static const Module *methodsOf(const Value &object) {
  static const Methods methods;
  switch (object.kind()) {
  case Value::Kind::Number:
    return &methods.number;
  case Value::Kind::Array:
    return &methods.array;
  case Value::Kind::Matrix:
    return &matrixMethods();
  case Value::Kind::List:
    return isConstantArray(object) ? &methods.constantArray : &methods.list;
  case Value::Kind::Dict:
    return &methods.dict;
  case Value::Kind::Type:
    return &methods.type;
  default:
    return nullptr;
  }
}

/// `record._replace`, which has a keyword for each field.
static Value makeReplace(const Value &record) {
  const Type &type = *record.as<Tuple>()->record;
  Builtin replace{.name = "_replace", .variadic = true};
  llvm::append_range(replace.parameters, type.fieldNames());
  // The copy of the type keeps the names alive.
  replace.body = [type](Context &context, Arguments a) {
    size_t count = type.members().size();
    if (a.size() > count + 1)
      context.failAt(a.back().range, diag::tooManyArguments, "_replace", 0, "s",
                     a.size() - count - 1);
    std::vector<Value> fields = a[count].value.as<Tuple>()->items;
    for (auto [field, given, member] : llvm::zip(fields, a, type.members())) {
      auto place = context.at(given.range);
      field = given ? castValue(context, given.value, member) : field;
    }
    return makeTuple(context, std::move(fields), type);
  };
  return Value::make(Bound{Value::make(std::move(replace)), {{record}}});
}

static std::optional<Value>
findOwnAttribute(Context &context, const Value &object, StringRef name) {
  if (const auto *enumeration = object.as<Enumeration>()) {
    if (enumeration->positions.contains(name))
      return enumeration->members[enumeration->positions.at(name)];
    return findMember(context, enumeration->type, name);
  }
  if (const auto *array = object.as<Array>()) {
    std::optional<Array> field = viewField(context, *array, name);
    if (!field && name == "real" && array->type.element().isScalar())
      return object;
    return field ? std::optional(Value::make(referTo(context, *field)))
                 : std::nullopt;
  }
  const auto *tuple = object.as<Tuple>();
  if (const Enumeration *enumeration = enumerationOf(context, object);
      enumeration && (name == "name" || name == "value"))
    return attributeOfMember(context, *enumeration, object, name);
  if (tuple && tuple->record) {
    if (std::optional<size_t> field = findField(*tuple->record, name))
      return tuple->items[*field];
    if (name == "_replace")
      return makeReplace(object);
  }
  return findMember(context, object, name);
}

static SmallVector<StringRef> listAttributes(Context &context,
                                             const Value &object) {
  SmallVector<StringRef> names;
  if (const Module *methods = methodsOf(object))
    llvm::append_range(names, methods->members.keys());
  if (const RecordClass *own = classOf(context, object))
    llvm::append_range(names, own->members.keys());
  if (const auto *enumeration = object.as<Enumeration>())
    llvm::append_range(names, enumeration->names);
  if (const auto *tuple = object.as<Tuple>(); tuple && tuple->record)
    llvm::append_range(names, tuple->record->fieldNames());
  if (const auto *array = object.as<Array>();
      array && array->type.element().isRecord())
    llvm::append_range(names, array->type.element().fieldNames());
  return names;
}

Value getAttribute(Context &context, const Value &object, StringRef name) {
  if (const Module *methods = methodsOf(object);
      methods && methods->members.contains(name)) {
    const Value &method = methods->members.at(name);
    Argument self{object, context.here};
    return method.as<Builtin>()->isProperty
               ? method.as<Builtin>()->body(context, self)
               : Value::make(Bound{method, {self}});
  }
  if (std::optional<Value> found = findOwnAttribute(context, object, name))
    return *found;
  context.fail(diag::noAttribute, describe(object), name,
               suggest(name, listAttributes(context, object)));
}

} // namespace kdsl::frontend
