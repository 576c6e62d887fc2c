// Random assignments and control flow.

#include "Generator.h"

#include <algorithm>

using namespace fuzz;

Spread Generator::anySpread() {
  return chance(55) ? Spread::Lanes : pick({Spread::Groups, Spread::Waves});
}

Expr Generator::define(Block &block, const Expr &value, Spread spread,
                       bool assignable) {
  Expr name = fresh(value.type);
  block.push_back(assign(name, value));
  scope.variables.push_back({name, spread, assignable});
  return name;
}

/// A block whose variables end with it. It leaves `scope.flow` as at its end.
Block Generator::nested(Spread flow, const std::function<void(Block &)> &fill) {
  size_t outer = scope.variables.size();
  Block block;
  scope.flow = flow;
  ++scope.depth;
  fill(block);
  --scope.depth;
  if (!scope.makeReturn)
    for (size_t i = outer; i < scope.variables.size(); ++i)
      observe(block, scope.variables[i].name);
  scope.variables.resize(outer);
  if (block.empty())
    block.push_back({Statement::Nothing, "pass"});
  return block;
}

/// A variable keeps its type, so that only addJoin and addLoop merge types.
void Generator::addAssignment(Block &block) {
  Variable target = scope.variables[below(int(scope.variables.size()))];
  Expr value = number(Spread::Lanes, 2);
  if (!target.assignable) {
    define(block, value, Spread::Lanes, true);
    return;
  }
  const Expr &name = target.name;
  Op operation = pick({Op::Add, Op::Subtract});
  if (chance(50) && op(operation, name, name).type == name.type)
    block.push_back(
        update(name, operation, cast(value, name.type), scope.table));
  else
    block.push_back(assign(name, cast(value, name.type)));
}

void Generator::addUnpacking(Block &block) {
  std::vector<Expr> targets;
  for (const Variable &variable : scope.variables)
    if (variable.assignable && targets.size() < 2 && chance(50))
      targets.push_back(variable.name);

  Expr value;
  if (targets.size() == 2) {
    value = tuple(
        {cast(targets[1], targets[0].type),
         cast(op(Op::Add, targets[0], leaf(Spread::Lanes)), targets[1].type)});
    if (chance(50))
      value = permute(value);
  } else {
    value = callFunction(2, 1);
    targets.clear();
    for (Type type : program.functions[value.index].results) {
      targets.push_back(fresh(type));
      scope.variables.push_back({targets.back()});
    }
  }
  block.push_back(
      {Statement::Assign, list(targets) + " = " + value.text, value, targets});
}

/// A variable that has a different type on each side of a branch.
void Generator::addJoin(Block &block) {
  Expr test = condition(anySpread(), 0);
  Expr a = number(Spread::Lanes, 1), b = number(Spread::Lanes, 1);
  Expr name = fresh(merge(a.type, b.type, scope.table));
  block.push_back(ifThen(test, {assign(name, a)}, {assign(name, b)}));
  scope.variables.push_back({name});
}

static bool mayContinue(const Block &block) {
  return std::ranges::any_of(block, [](const Statement &statement) {
    return statement.kind == Statement::Continue ||
           (statement.kind == Statement::If &&
            (mayContinue(statement.body) || mayContinue(statement.orElse)));
  });
}

/// Ends a branch with a jump that keeps the barriers round it legal.
void Generator::addJump(Block &block) {
  if (scope.loop && chance(80)) {
    bool leave = scope.flow <= *scope.loop && chance(55);
    block.push_back({leave ? Statement::Break : Statement::Continue,
                     leave ? "break" : "continue"});
  } else if (scope.makeReturn) {
    block.push_back(scope.makeReturn());
  } else {
    observe(block, leaf(Spread::Lanes));
    block.push_back({Statement::Return, "return"});
  }
}

void Generator::addIf(Block &block) {
  Spread spread = anySpread(), before = scope.flow;
  Spread inside = std::max(before, spread);
  Expr test = condition(spread, 1);
  bool jumps = chance(scope.loop ? 60 : scope.makeReturn ? 50 : 15);
  auto fill = [&](Block &arm) { addStatements(arm, below(2) + !jumps); };
  Block body = nested(inside, fill), orElse;
  if (jumps)
    addJump(body);
  Spread after = scope.flow;
  if (chance(40))
    orElse = nested(inside, fill);
  // Items that skip the rest of an iteration stay apart from the others.
  scope.flow = mayContinue(body) || mayContinue(orElse)
                   ? std::max(after, scope.flow)
                   : before;
  block.push_back(ifThen(test, body, orElse));
}

/// Counts down, so that the loop ends whatever else it tests.
Statement Generator::whileHead(Block &block, Spread spread) {
  Expr start = small(pick({3, 4, 5}), spread);
  Expr fuel =
      define(block, cast(start, op(Op::Subtract, start, literal(1)).type),
             Spread::Lanes, false);
  Statement burn = update(fuel, Op::Subtract, literal(1), scope.table);
  if (chance(30)) {
    Statement stop =
        ifThen(op(Op::Equal, fuel, literal(0)), {{Statement::Break, "break"}});
    return {Statement::While, "while True:", truth(true), {}, {stop, burn}};
  }
  Expr test = op(Op::Greater, fuel, literal(0));
  if (chance(40))
    test = logical(Expr::Both, test, condition(spread, 1));
  return {Statement::While, "while " + test.text + ":", test, {}, {burn}};
}

Statement Generator::forHead(Block &block, Spread spread) {
  auto head = [&](Statement::Kind kind, Type type, const std::string &over,
                  std::vector<Expr> values) {
    Expr name = fresh(type);
    return Statement{kind,
                     "for " + name.text + " in " + over + ":",
                     tuple(std::move(values)),
                     {name}};
  };
  if (chance(12)) {
    Expr a = number(Spread::Lanes, 1), b = cast(leaf(Spread::Lanes), a.type);
    return head(Statement::ForTuple, a.type, tuple({a, b}).text, {a, b});
  }
  if (chance(10)) {
    // The variable is a constant, which no expression may rest on alone.
    return {Statement::ForRange,
            "for _ in kdsl.unroll(2):",
            tuple({literal(0), literal(2), literal(1)}),
            {fresh(int64)}};
  }
  if (chance(50)) {
    Expr stop =
        chance(40) ? literal(1 + below(3)) : small(pick({3, 4, 5}), spread);
    return head(Statement::ForRange,
                scope.table == Table::Hsa ? stop.type : int64,
                "range(" + stop.text + ")", {literal(0), stop, literal(1)});
  }
  // Starts anywhere, so that stepping may pass the end of the type.
  Type type = scope.table == Table::Hsa ? int64 : integerType();
  Expr start = define(block, cast(integer(spread, 1), type), spread, false);
  bool down = type.kind == Type::Signed && chance(40);
  Expr stop = cast(
      op(down ? Op::Subtract : Op::Add, start, cast(small(8, spread), type)),
      type);
  Expr step = chance(60)
                  ? literal((down ? -1 : 1) * (1 + below(3)))
                  : op(down ? Op::Subtract : Op::Add,
                       cast(small(2, spread), type), literal(down ? 3 : 2));
  return head(Statement::ForRange, type == uint64 ? uint64 : int64,
              "range(" + list({start, stop, step}) + ")", {start, stop, step});
}

void Generator::addLoop(Block &block) {
  Spread spread = anySpread(), before = scope.flow;
  Statement loop =
      chance(35) ? whileHead(block, spread) : forHead(block, spread);

  // A sum that starts as a literal takes its type from what is added.
  if (chance(35)) {
    Expr term = number(Spread::Lanes, 1);
    Type start = literalType(false, term.type, scope.table);
    start = start.bits < 32 ? int32 : start;
    Expr sum = fresh(promote(start, term.type, scope.table));
    block.push_back(assign(sum, literal(0)));
    loop.body.push_back(update(sum, Op::Add, term, scope.table));
    scope.variables.push_back({sum});
  }

  Spread flow = std::max({before, spread, chance(30) ? Spread::Lanes : spread});
  std::optional<Spread> outer = std::exchange(scope.loop, flow);
  Block body = nested(flow, [&](Block &inner) {
    if (!loop.targets.empty() && !loop.text.starts_with("for _"))
      scope.variables.push_back(
          {loop.targets[0],
           loop.kind == Statement::ForTuple ? Spread::Lanes : spread, false});
    addStatements(inner, 1 + below(3));
  });
  loop.body.insert(loop.body.end(), body.begin(), body.end());
  scope.loop = outer;
  scope.flow = before;
  block.push_back(loop);
}

void Generator::addStatement(Block &block) {
  bool nests = --budget > 0 && scope.depth < 4;
  if (nests && chance(scope.loop ? 40 : 22))
    addIf(block);
  else if (nests && chance(25))
    addLoop(block);
  else if (!scope.makeReturn && chance(35))
    addMemoryStatement(block);
  else if (nests && chance(15))
    addUnpacking(block);
  else if (chance(12))
    addJoin(block);
  else if (Spread spread = anySpread(); spread != Spread::Lanes && chance(30))
    define(block, number(spread, 2), spread, false);
  else
    addAssignment(block);
}

void Generator::addStatements(Block &block, int count) {
  while (count--)
    addStatement(block);
}
