// Python's functions on ranges, tuples, lists and dicts.

#include "Define.h"

#include "../Semantics/Containers.h"
#include "../Semantics/Operators.h"
#include "../Semantics/Text.h"

namespace kdsl::frontend {

static Range makeRange(Context &context, Arguments a, bool unrolled) {
  SmallVector<Number, 3> bounds;
  for (const Argument &argument : a) {
    if (!argument)
      continue;
    auto place = context.at(argument.range);
    bounds.push_back(expectInteger(context, argument, "a range's argument"));
    settle(context, bounds.back()); // Refuses what needs over 64 bits.
    if (unrolled)
      expectCompileTime(context, argument, "an argument of 'unroll'");
  }
  if (bounds.size() == 1)
    bounds.insert(bounds.begin(), Number::literal(0));
  if (bounds.size() == 2)
    bounds.push_back(Number::literal(1));
  if (bounds[2].equals(0))
    context.failAt(a[2].range, diag::zeroStep);
  return {bounds[0], bounds[1], bounds[2], unrolled};
}

static Value length(Context &context, Arguments a) {
  if (const auto *array = a[0].value.as<Array>(); array && array->type.rank())
    return array->shape.front();
  std::optional<Int128> count = lengthOf(a[0].value);
  if (!count)
    failExpected(context, a[0], "the argument", "an array or a sequence");
  return Number::literal(*count);
}

static Value zipRows(Context &context, Arguments a) {
  std::vector<Rows> columns;
  Rows zipped{Number::int64(INT64_MAX)};
  for (const Argument &argument : a) {
    auto place = context.at(argument.range);
    Number count = columns.emplace_back(rowsOf(context, argument.value)).count;
    zipped.count =
        columns.size() == 1 ? count : minimum(context, zipped.count, count);
    zipped.sources.push_back(argument.value);
  }
  zipped.item = [columns](Context &context, const Number &position) {
    std::vector<Value> row;
    for (const Rows &column : columns)
      row.push_back(column.item(context, position));
    return makeTuple(context, std::move(row));
  };
  return Value::make(std::move(zipped));
}

static Value zip(Context &context, Arguments given) {
  if (llvm::any_of(given, [](const Argument &each) {
        return hasRunTimeLength(each.value);
      }))
    return zipRows(context, given);
  std::vector<Argument> a = given;
  for (Argument &argument : a)
    if (argument.value.is(Value::Kind::Array))
      argument.value = makeTuple(context, iterate(context, argument));
  std::optional<Int128> count;
  for (const Argument &argument : a) {
    auto place = context.at(argument.range);
    Int128 own = iterationCount(context, argument.value);
    count = std::min(count.value_or(own), own);
  }
  std::vector<Value> rows;
  for (Int128 i = 0; i < count.value_or(0); ++i) {
    std::vector<Value> row;
    for (const Argument &argument : a)
      row.push_back(iterationItem(argument.value, i));
    rows.push_back(makeTuple(context, std::move(row)));
  }
  return makeTuple(context, std::move(rows));
}

static Value enumerate(Context &context, Arguments a) {
  Int128 first = a[1] ? expectConstantInteger(context, a[1], "'start'") : 0;
  Number next = Number::literal(first);
  if (const auto *pipeline = a[0].value.as<Pipeline>();
      pipeline && !pipeline->firstCount) {
    Pipeline counted = *pipeline;
    counted.firstCount = next;
    return Value::make(std::move(counted));
  }
  if (hasRunTimeLength(a[0].value)) {
    Rows rows = rowsOf(context, a[0].value);
    rows.item = [item = rows.item, next](Context &context,
                                         const Number &position) {
      return makeTuple(context, {(Term{context, position} + next).value,
                                 item(context, position)});
    };
    return Value::make(std::move(rows));
  }
  std::vector<Value> rows = iterate(context, a[0]);
  for (Value &row : rows) {
    row = makeTuple(context, {next, row});
    next = integerOperation(context, ast::BinaryOperator::Add, next,
                            Number::literal(1));
  }
  return makeTuple(context, std::move(rows));
}

static Value reversed(Context &context, Arguments a) {
  if (hasRunTimeLength(a[0].value)) {
    Rows rows = rowsOf(context, a[0].value);
    Number last = Term{context, rows.count} - Number::int64(1);
    rows.item = [item = rows.item, last](Context &context,
                                         const Number &position) {
      return item(context, Term{context, last} - position);
    };
    return Value::make(std::move(rows));
  }
  std::vector<Value> items = iterate(context, a[0]);
  std::ranges::reverse(items);
  return makeTuple(context, std::move(items));
}

static std::vector<Value> itemsIfGiven(Context &context,
                                       const Argument &argument) {
  return argument ? iterate(context, argument) : std::vector<Value>();
}

static Value dict(Context &context, Arguments a) {
  Value result = makeDict(context);
  const auto *source = a[0].value.as<Dict>();
  for (auto [i, item] : llvm::enumerate(itemsIfGiven(context, a[0]))) {
    std::vector<Value> pair = source ? std::vector{item, source->values[i]}
                                     : iterate(context, {item, a[0].range});
    if (pair.size() != 2)
      context.failAt(a[0].range, diag::unpackCount, pair.size(), 2);
    setKey(context, *result.as<Dict>(), pair[0], pair[1]);
  }
  return result;
}

Value fold(Context &context, const Argument &iterable, const Value &state,
           llvm::function_ref<Value(const Value &, const Value &)> step,
           llvm::function_ref<Number(const Value &)> isDone) {
  const auto *generator = iterable.value.as<Generator>();
  if (!generator) {
    Value result = state;
    for (const Value &item : iterate(context, iterable))
      result = step(result, item);
    return result;
  }
  auto wrap = [&](Builtin::Body body) {
    return Argument{
        Value::make(
            Builtin{.name = "step", .variadic = true, .body = std::move(body)}),
        iterable.range};
  };
  return context.call(context, generator->fold,
                      {{generator->items, iterable.range},
                       {state, iterable.range},
                       wrap([&](Context &, Arguments a) {
                         return step(a[0].value, a[1].value);
                       }),
                       wrap([&](Context &, Arguments a) {
                         return isDone ? isDone(a[0].value)
                                       : Number::ofBool(false);
                       })});
}

static Value sum(Context &context, Arguments a) {
  Value total = a[1] ? a[1].value : applyRules(context, Number::literal(0));
  if (context.active.emits)
    total = startVariable(context, total);
  return fold(context, a[0], total, [&](const Value &sum, const Value &item) {
    return applyBinary(context, ast::BinaryOperator::Add, sum, item);
  });
}

static void defineQuantifier(Module &python, StringRef name, bool ofEmpty) {
  define(python, name, "iterable", [=](Context &context, Arguments a) {
    auto step = [&](const Value &result, const Value &item) -> Value {
      Term holds{context, truthOf(context, item)};
      return (ofEmpty ? holds & *result.number() : holds | *result.number())
          .value;
    };
    return fold(context, a[0], Number::ofBool(ofEmpty), step,
                [&](const Value &result) {
                  Term holds{context, *result.number()};
                  return ofEmpty ? (!holds).value : holds.value;
                });
  }).takesGenerators = true;
}

void defineSequenceFunctions(Module &python, Module &operations) {
  define(python, "range", "start, stop?, step?",
         [](Context &context, Arguments a) {
           return Value::make(makeRange(context, a, /*unrolled=*/false));
         });
  define(operations, "unroll", "start, stop?, step?",
         [](Context &context, Arguments a) {
           return Value::make(makeRange(context, a, /*unrolled=*/true));
         });
  define(python, "len", "sequence", length);
  define(python, "zip", "*", zip);
  define(python, "enumerate", "iterable, start?", enumerate);
  define(python, "reversed", "sequence", reversed);
  define(python, "sum", "iterable, start?", sum).takesGenerators = true;
  defineQuantifier(python, "any", /*ofEmpty=*/false);
  defineQuantifier(python, "all", /*ofEmpty=*/true);

  define(python, "tuple", "iterable?", [](Context &context, Arguments a) {
    return makeTuple(context, itemsIfGiven(context, a[0]));
  });
  define(python, "list", "iterable?", [](Context &context, Arguments a) {
    return makeList(context, itemsIfGiven(context, a[0]));
  });
  define(python, "dict", "iterable?", dict);
  define(python, "str", "object", [](Context &context, Arguments a) {
    return makeString(context, toText(context, a[0].value));
  });
}

} // namespace kdsl::frontend
