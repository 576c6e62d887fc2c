// Makes nodes with their text, and gives them the types that the language does.

#ifndef KDSL_TEST_RANDOM_BUILD_H
#define KDSL_TEST_RANDOM_BUILD_H

#include "Program.h"

namespace fuzz {

/// A literal has the type int64 or float64 until it meets another operand.
Expr literal(Integer value);
Expr floatLiteral(double value);
Expr truth(bool value);

/// A conversion that the text leaves to the compiler.
Expr implicit(Expr value, Type type);
/// A conversion that the text spells, if there is any to make.
Expr cast(Expr value, Type type);

/// `callee(operands...)`.
Expr call(Expr::Kind kind, Type type, const std::string &callee,
          std::vector<Expr> operands, int index = 0);
Expr tuple(std::vector<Expr> members);
Expr element(const Program &program, int array, std::vector<Expr> indices);

Expr unary(Op op, Expr a);
/// At most one operand is a literal.
Expr binary(Op op, Expr a, Expr b, Table table);
Expr logical(Expr::Kind kind, Expr a, Expr b);
Expr select(Expr condition, Expr a, Expr b, Table table);
/// How `op` is written: "+", "min".

/// `target = value`, which converts only where the target is an element or the
/// value reaches a join.
Statement assign(const Expr &target, Expr value);
/// `target op= value`.
Statement update(const Expr &target, Op op, const Expr &value, Table table);
Statement ifThen(Expr condition, Block body, Block orElse = {});

/// The texts of `items`, with commas between them.
std::string list(const std::vector<Expr> &items);

} // namespace fuzz

#endif // KDSL_TEST_RANDOM_BUILD_H
