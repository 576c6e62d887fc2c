#include "Algorithms/Support.h"

#include <cstring>
#include <numeric>

using namespace kdsl;
using namespace kdsl::test;

/// For each place of the sorted array, the position in its sequence that the
/// key came from.
static Numbers stableOrder(const Numbers &keys, const Sequences &sequences,
                           bool descending) {
  Numbers result(keys.size());
  std::vector<int64_t> order(sequences.length);
  for (int64_t row = 0; row < sequences.batch.elements(); ++row) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t i) {
      Number key = keys[sequences.position(row, i)];
      bool isNaN = std::isnan(key);
      return std::tuple(isNaN, isNaN ? 0 : descending ? -key : key, i);
    });
    for (int64_t i = 0; i < sequences.length; ++i)
      result[sequences.position(row, i)] = order[i];
  }
  return result;
}

static Numbers gather(const Numbers &values, const Sequences &sequences,
                      const Numbers &order) {
  Numbers result(values.size());
  for (int64_t row = 0; row < sequences.batch.elements(); ++row)
    for (int64_t i = 0; i < sequences.length; ++i) {
      int64_t place = sequences.position(row, i);
      result[place] = values[sequences.position(row, int64_t(order[place]))];
    }
  return result;
}

namespace {
enum class Variant { Keys, Pairs, Indices };
} // namespace

static Plan expectSort(Variant variant, const AnyArray &keys, int axis = -1,
                       bool descending = false, Limits limits = {}) {
  SCOPED_TRACE(keys.type().str() + keys.shape().str() + " strides " +
               keys.strides().str() + " along " + std::to_string(axis));
  Numbers before = download(keys);
  Sequences sequences(keys.shape(), axis < 0 ? keys.rank() - 1 : axis);
  Numbers order = stableOrder(before, sequences, descending);
  SortOptions options = {axis, descending};
  AnyArray other =
      iota(variant == Variant::Pairs ? Int32 : Int64, keys.shape());
  Numbers values = download(other);
  Plan plan = runPlan(
      [&](PlanBuilder &builder) {
        if (variant == Variant::Keys)
          planSort(builder, keys, options);
        else if (variant == Variant::Pairs)
          planSortPairs(builder, keys, other, options);
        else
          planArgsort(builder, keys, other, options);
      },
      limits);
  bool isIndices = variant == Variant::Indices;
  expectValues(keys, isIndices ? before : gather(before, sequences, order));
  if (variant != Variant::Keys)
    expectValues(other, isIndices ? order : gather(values, sequences, order));
  return plan;
}

/// Any bits at all, so floats include NaN of either sign. Many keys repeat.
static AnyArray anyKeys(Random &random, ScalarKind kind, Shape shape) {
  size_t size = sizeOf(kind);
  std::vector<uint8_t> bytes(shape.elements() * size);
  for (uint8_t &byte : bytes)
    byte = random.integer(0, kind == Bool ? 1 : 255);
  for (int64_t i = 3; i < shape.elements(); i += 3)
    std::memcpy(&bytes[i * size], &bytes[random.integer(0, i - 1) * size],
                size);
  return {device().upload(bytes).buffer(), kind, shape};
}

TEST(Sort, OnePaddingItem) {
  for (int64_t count : {255, 4095}) {
    AnyArray keys = filled(UInt32, count, 7);
    sort(keys);
    expectEach(keys, [](int64_t) { return 7; });
  }
}

TEST(Sort, LengthsAroundEachTile) {
  Random random;
  for (int64_t length : {0, 1, 2, 255, 256, 257, 4095, 4096, 4097, 12'289}) {
    Plan plan = expectSort(Variant::Keys, anyKeys(random, UInt32, {2, length}));
    if (length == 256 || length == 4097)
      expectNoScratch(plan);
  }
}

// A tile is filled up with copies of the last key there is.
TEST(Sort, FillersDisplaceNoEqualKey) {
  for (int64_t length : {300, 13'001}) {
    auto ends = [&](Number last) {
      return tabulate(length, [&](int64_t i) { return i % 3 ? last : i % 7; });
    };
    expectSort(Variant::Pairs, upload(Float32, ends(std::nanl(""))));
    expectSort(Variant::Pairs, upload(Int8, ends(-128)), 0, true);
  }
}

TEST(Sort, FloatsAreInNumPysOrder) {
  Number nan = std::nanl("");
  Numbers special = {nan, -0.0, inf, 0.0, -nan, -1e-40, -inf, 1.5, -0.0, -1.5};
  for (int64_t length : {10, 1009}) {
    auto values = tabulate(length, [&](int64_t i) { return special[i % 10]; });
    for (bool descending : {false, true})
      expectSort(Variant::Indices, upload(Float32, values), 0, descending);
  }
  auto keys = device().upload({0.0F, -0.0F, -1.0F});
  sort(keys);
  EXPECT_TRUE(std::signbit(keys.download()[2])) << "keys keep their bits";
}

TEST(Sort, PairsAreStable) {
  Random random;
  expectNoScratch(expectSort(Variant::Pairs, anyKeys(random, Int8, 9001)));
}

TEST(Sort, ArgsortReadsWideKeysAgain) {
  Random random;
  for (int64_t length : {3071, 3073})
    expectNoScratch(
        expectSort(Variant::Indices, anyKeys(random, Float64, length)));
}

TEST(Sort, RandomShapesTypesAndStrides) {
  Random random;
  for (int round = 0; round < rounds(6, 150); ++round) {
    auto kind = ScalarKind(random.integer(0, int(Float64)));
    unsigned rank = random.integer(1, 3);
    Shape shape = random.shape(rank, 20'000);
    expectSort(Variant(round % 3), random.scatter(anyKeys(random, kind, shape)),
               random.integer(0, rank - 1), random.integer(0, 1));
  }
}

namespace {
struct Particle {
  double mass;
  int16_t charge;
  bool operator==(const Particle &) const = default;
};
KDSL_RECORD(Particle, mass, charge)
} // namespace

TEST(Sort, RecordsAsValues) {
  std::vector<Particle> particles;
  for (int i = 0; i < 2000; ++i)
    particles.push_back({i / 4.0, int16_t(-i)});
  auto values = device().upload(particles);
  sortPairs(iota(Int16, 2000), values, {.descending = true});
  std::ranges::reverse(particles);
  EXPECT_TRUE(values.download() == particles);
}

// Small tiles make a row take several spans, and many rows several rounds.
TEST(Sort, FitsSmallDevices) {
  Random random;
  Limits limits = {.groupSize = 20, .sharedBytes = 4500, .groups = 3};
  expectSort(Variant::Pairs, anyKeys(random, Int16, {50, 1500}), 1, false,
             limits);
  expectSort(Variant::Indices, anyKeys(random, UInt16, {150, 17}), 1, true,
             limits);
}

TEST(Sort, TemporariesStayWithinOneCopy) {
  for (ScalarKind kind : {UInt8, Int16, Float32, Float64}) {
    int64_t bytes = sizeOf(kind), count = (64 << 20) / bytes;
    for (int64_t length = 200; length < 4 * count; length *= 4) {
      Shape shape = {std::max<int64_t>(count / length, 1), length};
      for (auto [variant, extra] :
           {std::pair(Variant::Keys, 0), std::pair(Variant::Pairs, 1),
            std::pair(Variant::Indices, 8)}) {
        PlanBuilder builder(device());
        AnyArray keys = builder.parameter("keys", kind, shape);
        if (variant == Variant::Keys)
          planSort(builder, keys);
        else if (variant == Variant::Pairs)
          planSortPairs(builder, keys, builder.parameter("v", Int8, shape));
        else
          planArgsort(builder, keys, builder.parameter("i", Int64, shape));
        EXPECT_LE(builder.temporaryBytes(),
                  1.15 * shape.elements() * (bytes + extra))
            << nameOf(kind) << shape.str() << extra;
      }
    }
  }
}

TEST(Sort, MistakesAreRefused) {
  AnyArray keys = upload(Int32, {3, 1, 2});
  expectError(Error::Kind::Argument, {"must have the shape (3,), not (4,)"},
              [&] { sortPairs(keys, iota(Int32, 4)); });
  expectError(Error::Kind::Argument, {"must be bools or numbers"},
              [&] { sort(device().zeros(Type::tuple({Int32, Int32}), 3)); });
  expectError(Error::Kind::Argument, {"axis 1 is out of range"},
              [&] { sort(keys, {1}); });
  expectError(Error::Kind::Argument, {"int32", "int64"}, [&] {
    runPlan([&](PlanBuilder &b) { planArgsort(b, keys, iota(Int32, 3)); });
  });
  expectValues(keys, {3, 1, 2});
}

static const Module &helpers() {
  static const Module *module = new Module(load(R"(
from kdsl import group, rank
from kdsl.sort.digit_lookback import StatusTable, exclusive_prefix

@kernel
def shuffle(x):
    # An odd factor permutes the residues modulo 2^31, and the rest repeat.
    for i in range(kdsl.global_id(0), x.size, kdsl.global_size(0)):
        x[i] = (i * 2654435761 if i < 2**31 else i) % 2**31

@device
def is_misplaced(key, index, repeated):
    i = index[0]
    return key != (i // 2 if i < 2 * repeated else i - repeated)

def make_look_back(window):
    @kernel
    def test(words, flip: uint8, out):
        slot = words.size + kdsl.local_id(0)
        out[kdsl.local_id(0)] = exclusive_prefix(StatusTable(words, flip), slot, window)
    return test

@kernel
def rank_twice(digits, out):
    i = group.item()
    out[0, i] = rank.by_digit(digits[i], 3)
    out[1, i] = rank.by_digit(7 - digits[i], 3)
)"));
  return *module;
}

TEST(Rank, IsStableInAnyGroup) {
  Random random;
  for (auto [x, y] : {std::pair(1, 1), {5, 1}, {64, 1}, {7, 11}, {1024, 1}}) {
    int64_t size = x * y;
    Numbers digits = random.integers(size, 0, 7);
    AnyArray out = filled(Int32, {2, size});
    helpers().kernel("rank_twice")[{1, {x, y}}](upload(Int32, digits), out);
    expectEach(out, [&](int64_t at) {
      int64_t i = at % size, sign = at < size ? 1 : -1, before = 0;
      for (int64_t j = 0; j < size; ++j)
        before +=
            std::pair(sign * digits[j], j) < std::pair(sign * digits[i], i);
      return before;
    });
  }
}

// Where groups run one after another, a tile always finds an inclusive prefix
// next to it. So this test writes the status table itself.
TEST(Sort, LooksBackOverManyUnfinishedTiles) {
  constexpr int64_t tiles = 14, digits = 256;
  // Each digit has its nearest inclusive prefix at another distance.
  auto distanceOf = [](int64_t digit) { return 1 + digit % 10; };
  for (auto [window, flip] : {std::pair(1, 0), {4, 0}, {4, 2}}) {
    Numbers words = tabulate(tiles * digits, [&](int64_t cell) {
      int64_t distance = tiles - cell / digits;
      int64_t beyond = distance - distanceOf(cell % digits);
      int64_t status = beyond < 0 ? 1 : beyond == 0 ? 2 : 0;
      return (distance * 4 + status) ^ flip;
    });
    AnyArray out = filled(Int64, digits);
    helpers().instantiate("make_look_back", {window})[{1, digits}](
        upload(UInt32, words), flip, out);
    expectEach(out, [&](int64_t digit) {
      return distanceOf(digit) * (distanceOf(digit) + 1) / 2;
    });
  }
}

TEST(Sort, MoreThan2To31Elements) {
  KDSL_NEEDS_GPU();
  int64_t repeated = 1'000'003;
  auto keys = device().empty<uint32_t>((1LL << 31) + repeated);
  helpers().kernel("shuffle")[{4096, 256}](keys);
  sort(keys);
  Transform isMisplaced = {{helpers(), "is_misplaced"},
                           {Extra::index(), repeated}};
  expectValues(reduce(Input(keys).then(isMisplaced), Operation::sum()), {0});
  expectValues(keys.slice(0, {-2}), {0x7ffffffe, 0x7fffffff});
}

TEST(Sort, AThousandRunsAgree) {
  KDSL_NEEDS_GPU();
  Random random;
  AnyArray keys = anyKeys(random, Int32, 2'000'003);
  AnyArray indices = filled(Int64, keys.shape());
  Plan plan = runPlan([&](PlanBuilder &b) { planArgsort(b, keys, indices); });
  Numbers order = stableOrder(download(keys), {keys.shape(), 0}, false);
  Input differs = Input::zip({indices, upload(Int64, order)})
                      .then({{helpers(), "lambda pair: pair[0] != pair[1]"}});
  for (int run = 0; run < 1000; ++run) {
    indices.buffer().fill(0);
    plan.run();
    ASSERT_EQ(download(reduce(differs, Operation::sum()))[0], 0) << run;
  }
}
