#include "Algorithms/Support.h"

using namespace kdsl;
using namespace kdsl::test;

namespace {
struct Operands {
  AnyArray q, k, v;
};

struct Sizes {
  int64_t batches, heads, sharedHeads, queries, keys, keySize, valueSize;
};
} // namespace

static Operands draw(Random &random, ScalarKind kind, const Sizes &n) {
  auto array = [&](const Shape &shape) {
    return upload(kind, random.reals(shape.elements(), kind)).reshape(shape);
  };
  return {array({n.batches, n.heads, n.queries, n.keySize}),
          array({n.batches, n.sharedHeads, n.keys, n.keySize}),
          array({n.batches, n.sharedHeads, n.keys, n.valueSize})};
}

/// By the definition.
static Numbers attend(const Operands &x, const AttentionOptions &options) {
  Numbers q = download(x.q), k = download(x.k), v = download(x.v), result;
  int64_t queries = x.q.shape()[2], size = x.q.shape()[3];
  int64_t keys = x.v.shape()[2], width = x.v.shape()[3];
  Number scale = options.scale.value_or(1 / std::sqrt(size));
  for (int64_t row = 0; row < x.q.size() / size; ++row) {
    int64_t first = row / queries / (x.q.shape()[1] / x.k.shape()[1]) * keys;
    int64_t seen = options.causal ? std::min(keys, row % queries + 1) : keys;
    Numbers weights(seen);
    for (int64_t j = 0; j < seen; ++j) {
      for (int64_t n = 0; n < size; ++n)
        weights[j] += q[row * size + n] * k[(first + j) * size + n];
      weights[j] = std::exp(weights[j] * scale);
    }
    for (int64_t n = 0; n < width; ++n) {
      Number total = 0, weight = 0;
      for (int64_t j = 0; j < seen; ++j) {
        total += weights[j] * v[(first + j) * width + n];
        weight += weights[j];
      }
      result.push_back(total / weight);
    }
  }
  return result;
}

/// The values are below 1, and the weights and the result are rounded.
static void expectNear(const AnyArray &actual, const Numbers &expected) {
  ScalarKind kind = actual.element().scalar();
  Numbers values = download(actual);
  ASSERT_EQ(values.size(), expected.size());
  for (size_t i = 0; i < values.size(); ++i)
    ASSERT_NEAR(values[i], expected[i],
                ulp(kind, 1) * (sizeOf(kind) == 2 ? 1 : 32))
        << "at " << i;
}

static Plan expectAttention(const Operands &x, const AttentionOptions &options,
                            Limits limits = {}, const Choices &choices = {}) {
  SCOPED_TRACE(x.q.type().str() + x.q.shape().str() + x.v.shape().str());
  const Shape &shape = x.q.shape();
  AnyArray out =
      filled(x.q.element().scalar(),
             {shape[0], shape[1], shape[2], x.v.shape()[3]}, std::nanl(""));
  Plan plan = runPlan(
      [&](PlanBuilder &b) { planAttention(b, x.q, x.k, x.v, out, options); },
      limits, choices);
  expectNear(out, attend(x, options));
  return plan;
}

static AnyArray head(const Numbers &column) {
  return upload(Float32, column).reshape({1, 1, int64_t(column.size()), 1});
}

TEST(Attention, KnownValues) {
  AnyArray zeros = head({0, 0}), values = head({2, 6});
  expectValues(attention(zeros, zeros, values), {4, 4});
  expectValues(attention(zeros, zeros, values, {.causal = true}), {2, 4});
}

TEST(Attention, SharedHeadsAndPartialTiles) {
  Random random;
  expectNoScratch(expectAttention(
      draw(random, ScalarKind::BFloat16, {2, 4, 2, 19, 70, 64, 64}),
      {.scale = 1}));
  expectAttention(
      draw(random, ScalarKind::Float16, {1, 1, 1, 133, 131, 40, 24}),
      {.causal = true});
}

/// With as many keys in a tile as features, both products have one shape, which
/// ptxas has got wrong.
TEST(Attention, ManyTilesOfKeys) {
  Random random;
  bool isGpu = !isEmulated() && device().info().target != "cpu";
  for (int64_t size : {64, 128, 256}) {
    int64_t keys = isGpu ? 1104 : 272;
    expectAttention(draw(random, ScalarKind::BFloat16,
                         {1, 1, 1, isGpu ? 1104 : 16, keys, size, size}),
                    {.causal = size == 256, .scale = 1});
    if (!isGpu)
      break;
  }
}

TEST(Attention, TheLargestHeadsAndLittleSharedMemory) {
  Random random;
  expectAttention(draw(random, Float64, {1, 1, 1, 65, 17, 256, 256}), {});
  expectAttention(draw(random, Float32, {1, 1, 1, 65, 17, 64, 64}), {},
                  {.groupSize = 64, .sharedBytes = 6000});
}

TEST(Attention, TheExample) {
  Random random;
  Operands x = draw(random, ScalarKind::BFloat16, {1, 2, 2, 130, 75, 72, 72});
  for (int causal = 0; causal < rounds(1, 2); ++causal) {
    AnyArray out = filled(ScalarKind::BFloat16, x.q.shape(), std::nanl(""));
    Module chosen = Module::fromFile(
        root() / "examples/attention.kdsl",
        {.definitions = {{"CAUSAL", causal ? "True" : "False"}}});
    chosen.kernel()[{{2, 2}, 256}](x.q.select(0, 0), x.k.select(0, 0),
                                   x.v.select(0, 0), out.select(0, 0));
    expectNear(out, attend(x, {.causal = causal == 1}));
  }
}

TEST(Attention, RandomShapesStridesAndTilings) {
  Random random;
  for (int round = 0; round < rounds(1, 30); ++round) {
    int64_t shared = random.integer(1, 2),
            size = random.pick({1, 8, 33, 64, 128, 256});
    Operands x = draw(random, floatKinds[(round + 3) % 4],
                      {random.integer(1, 2), shared * random.integer(1, 2),
                       shared, random.integer(1, 140), random.integer(1, 140),
                       size, round % 3 ? size : random.integer(1, 80)});
    if (round % 5 == 0)
      x = {random.scatter(x.q), random.scatter(x.k), random.scatter(x.v)};
    Choices choices;
    if (round % 7 == 6)
      choices = {{"attention.queries", random.pick({64, 128})},
                 {"attention.keys", random.pick({32, 128})}};
    AttentionOptions options = {.causal = random.integer(0, 1) == 1};
    // As library.md says, these need scratch memory, which a sweep would
    // refuse.
    if (size > 128 && device().info().target.starts_with("gfx11"))
      expectNear(attention(x.q, x.k, x.v, options), attend(x, options));
    else
      expectAttention(x, options, {.groups = 3}, choices);
  }
}

TEST(Attention, ExtremeScores) {
  AnyArray one = head({1}), values = head({2, 6});
  expectValues(attention(one, head({1.1e30, 1e30}), values), {2});
  expectValues(attention(one, head({-1.1e30, -1e30}), values), {6});
  expectValues(attention(one, head({std::nanl(""), 0}), values),
               {std::nanl("")});
  // More than a tile of keys that count for nothing.
  Numbers keys(131, -inf);
  keys.back() = 0;
  expectValues(attention(one, head(keys), iota(Float32, {1, 1, 131, 1})),
               {130});
}

TEST(Attention, EmptyOperandsAndTransformations) {
  AnyArray none = head({}), one = head({1}), out = head({7});
  expectValues(attention(one, none, none), {0});
  EXPECT_EQ(attention(none, one, one).shape(), Shape(1, 1, 0, 1));
  runPlan([&](PlanBuilder &b) {
    planAttention(b, one, one, head({3}),
                  Output(out).after(Transform::square()));
  });
  expectValues(out, {9});
}

TEST(Attention, MistakesAreRefused) {
  auto refused = [](const std::string &word, const Shape &q, const Shape &k,
                    const Shape &v, ScalarKind kind = Float32) {
    expectError(Error::Kind::Argument, {word}, [&] {
      attention(filled(kind, q), filled(Float32, k), filled(Float32, v));
    });
  };
  Shape good = {1, 2, 3, 4}, wide = {1, 1, 1, 257};
  refused("one type", good, good, good, Float64);
  refused("(batch, heads, length, size)", {3, 4}, good, good);
  refused("3 heads", {1, 3, 3, 4}, good, good);
  refused("(1, 2, 3, 5)", good, {1, 2, 3, 5}, good);
  refused("(1, 2, 9, 4)", good, good, {1, 2, 9, 4});
  refused("at most 256", wide, wide, wide);
  AnyArray x = filled(Float32, good);
  expectError(Error::Kind::Argument, {"positive"},
              [&] { attention(x, x, x, {.scale = 0}); });
  expectError(Error::Kind::Argument, {"overlap"}, [&] {
    runPlan([&](PlanBuilder &b) { planAttention(b, x, x, x, x); });
  });
}
