// The outline of a program: its launch, its kernel and its device functions.

#include "Generator.h"

#include <cmath>

using namespace fuzz;

Type Generator::integerType() {
  return {pick({Type::Signed, Type::Unsigned}), pick({8, 16, 32, 32, 64})};
}

Type Generator::numberType() {
  return chance(25) ? pick({float32, float64}) : integerType();
}

/// Favours the values at which arithmetic goes wrong.
Number Generator::valueOf(Type type) {
  if (type.isFloat()) {
    double value = (below(2001) - 1000) / pick({1.0, 8.0, 10.0, 1e-7, 1e-17});
    if (chance(8))
      value = pick<double>({0.0, -0.0, INFINITY, -INFINITY, NAN});
    return convert({.real = value}, float64, type);
  }
  Integer near = pick<Integer>(
      {0, 0, type.min(), type.max(), engine(), Integer(1) << below(type.bits)});
  return convert({near + below(9) - 4}, int64, type);
}

Expr Generator::fresh(Type type) {
  int index = program.variables++;
  return {Expr::Variable, type, "v" + std::to_string(index), {}, index};
}

bool Generator::useHsaWaveOperation() {
  if (program.waveSize == 32 || !chance(scope.table == Table::Hsa ? 40 : 5))
    return false;
  program.waveSize = 64;
  return true;
}

int Generator::defineFunction(const std::vector<Expr> &arguments, int results) {
  Scope caller =
      std::exchange(scope, {.table = pick({Table::Native, Table::Hsa}),
                            .depth = scope.depth + 1});
  Function function;
  function.decorator =
      scope.table == Table::Hsa ? "@hsa.jit(device=True)" : "@kdsl.device";
  for (const Expr &argument : arguments) {
    function.parameters.push_back(fresh(argument.type));
    scope.variables.push_back({function.parameters.back()});
  }

  // Early returns have one type and the last another. With a third, the order
  // of merging would matter.
  std::vector<Type> early, last;
  for (int i = 0; i < results; ++i) {
    early.push_back(numberType());
    last.push_back(chance(50) ? early[i] : numberType());
    function.results.push_back(merge(early[i], last[i], scope.table));
  }
  auto returning = [&](const std::vector<Type> &types) {
    std::vector<Expr> values;
    for (int i = 0; i < results; ++i)
      values.push_back(implicit(cast(number(Spread::Lanes, 1), types[i]),
                                function.results[i]));
    return Statement{Statement::Return, "return " + list(values),
                     tuple(values)};
  };
  scope.makeReturn = [&] { return returning(early); };

  addStatements(function.body, below(3));
  if (early != last)
    function.body.push_back(
        ifThen(condition(Spread::Lanes, 0), {returning(early)}));
  function.body.push_back(returning(last));
  scope = std::move(caller);

  function.name = "f" + std::to_string(program.functions.size());
  program.functions.push_back(std::move(function));
  return int(program.functions.size()) - 1;
}

void Generator::chooseLaunch() {
  program.groups = 1 + below(3);
  program.blockY = pick({1, 1, 1, 3, 5});
  program.blockX = program.blockY > 1
                       ? pick({7, 16, 25, 32})
                       : pick({1, 20, 32, 33, 64, 70, 96, 128, 150});
  scope.table = chance(35) ? Table::Hsa : Table::Native;
  if (scope.table == Table::Native)
    program.waveSize = pick({0, 32, 64});

  program.kernel.name = "random_kernel";
  program.kernel.decorator =
      scope.table == Table::Hsa ? "@hsa.jit" : "@kdsl.kernel";
  if (program.waveSize)
    program.kernel.decorator +=
        "(wave_size=" + std::to_string(program.waveSize) + ")";
}

Program Generator::run() {
  chooseLaunch();
  scope.flow = Spread::Groups;
  for (int i = 0; i < 2; ++i) {
    Expr parameter = fresh(numberType());
    program.kernel.parameters.push_back(parameter);
    program.arguments.push_back(valueOf(parameter.type));
    scope.variables.push_back({parameter, Spread::Groups, false});
  }

  Block &body = program.kernel.body;
  Expr row = op(Op::Multiply, query(Expr::LocalId, 1), query(Expr::LocalSize));
  localItem = define(body, op(Op::Add, query(Expr::LocalId), row),
                     Spread::Lanes, false);
  Expr first =
      op(Op::Multiply, query(Expr::GroupId), literal(program.groupSize()));
  globalItem =
      define(body, op(Op::Add, first, localItem), Spread::Lanes, false);
  declareArrays(body);

  size_t given = scope.variables.size();
  for (int i = 0; i < 2; ++i)
    define(body, cast(leaf(Spread::Lanes), numberType()), Spread::Lanes, true);
  for (budget = 6 + below(10); budget > 0;)
    addStatement(body);
  for (size_t i = given; i < scope.variables.size(); ++i)
    observe(body, scope.variables[i].name);
  finishArrays();
  addDefinitions();
  return std::move(program);
}

Program fuzz::generate(uint64_t seed) { return Generator(seed).run(); }
