// One-off calls, which must reuse a plan only where it gives the right result.

#include "Algorithms/Support.h"

using namespace kdsl;
using namespace kdsl::test;

static Number sumOf(const Input &input, const Axes &axes = {}) {
  return download(reduce(input, Operation::sum(), axes))[0];
}

TEST(Calls, TakeNewArraysAndScalarsEachTime) {
  std::vector<AnyArray> results;
  for (int i = 0; i < 6; ++i)
    results.push_back(
        reduce(Input(filled(Int32, 5000, i)).then(Transform::scale(i + 1)),
               Operation::sum()));
  for (int i = 0; i < 6; ++i)
    expectValues(results[i], {Number(5000 * i * (i + 1))});
}

TEST(Calls, TellApartViewsOperationsAndOptions) {
  AnyArray x = iota(Int32, 40);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(sumOf(x.slice(0, {0, 4})), 6);
    EXPECT_EQ(sumOf(x.slice(0, {1, 5})), 10);
    EXPECT_EQ(sumOf(x.slice(0, {0, 8, 2})), 12);
    EXPECT_EQ(sumOf(x.reshape({4, 10}), 0), 60);
    EXPECT_EQ(sumOf(x.reshape({4, 10}), 1), 45);
    expectValues(reduce(x, Operation::max()), {39});
    expectValues(reduce(x, Operation::min()), {0});
    expectValues(histogram(x, 2, BinRange{0, 9}), {5, 5});
    expectValues(histogram(x, 2, BinRange{0, 3}), {2, 2});
    expectValues(argsort(x.slice(0, {0, 2})), {0, 1});
    expectValues(argsort(x.slice(0, {0, 2}), {.descending = true}), {1, 0});
  }
}

TEST(Calls, TellApartFunctionsOfOneNameInTwoModules) {
  AnyArray x = iota(Int32, 4);
  for (int factor : {2, 3}) {
    Module module =
        load("@device\ndef f(x):\n    return x * " + std::to_string(factor));
    EXPECT_EQ(sumOf(Input(x).then({{module, "f"}})), 6 * factor);
  }
}

TEST(Calls, StillRefuseArraysThatOverlap) {
  AnyArray x = iota(Int32, 8), keys = x.slice(0, {0, 4});
  sortPairs(keys, x.slice(0, {4}), {.descending = true});
  expectError(Error::Kind::Argument, {"overlap"},
              [&] { sortPairs(keys, keys, {.descending = true}); });
  expectValues(x, {3, 2, 1, 0, 7, 6, 5, 4});
}

TEST(Calls, KeepNoArrayAlive) {
  auto owner = std::make_shared<AnyArray>(iota(Int32, 4));
  std::weak_ptr<AnyArray> watch = owner;
  auto *pointer = static_cast<int32_t *>(nativePointer(*owner));
  EXPECT_EQ(
      sumOf(wrapArray(device(), pointer, 3, {}, std::exchange(owner, {}))), 3);
  device().wait();
  EXPECT_TRUE(watch.expired());
}
