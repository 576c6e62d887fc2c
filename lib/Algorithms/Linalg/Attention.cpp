#include "kdsl/Algorithms/Linalg/Attention.h"

#include "CoreTiling.h"

#include "kdsl/Plan/Internal/Call.h"
#include <cmath>
#include <numbers>

using namespace kdsl;
using namespace kdsl::planning;

namespace {
enum Axis : uint8_t { Batch, Head, Position, Feature };

/// What goes into the `Tiling` of attention.kdsl. Its sizes are powers of two.
struct Tiling {
  Tiling(const PlanBuilder &builder, const AnyArray &q, const AnyArray &v);

  int64_t sharedBytes() const;
  bool fitWarpgroups(const PlanBuilder &builder, const Tuning &tuning,
                     const AnyArray &q);

  int64_t queries, keys, keySize, valueSize, groupSize;
  /// Of an element.
  int64_t bytes;
  bool isOnCores;
};
} // namespace

/// A longer query, with its total, would not fit in a wave's registers.
static constexpr int64_t largestSize = 256;

/// The shape of the result.
static Shape checkOperands(const AnyArray &q, const AnyArray &k,
                           const AnyArray &v) {
  const Type &type = q.element();
  if (!coreSumKind(type, k.element()) || v.element() != type || type.size() < 2)
    rt::refuse("attention takes q, k and v of one type, which is float16, "
               "bfloat16, float32 or float64, not ",
               type.str(), ", ", k.element().str(), " and ", v.element().str());
  if (q.rank() != 4 || k.rank() != 4 || v.rank() != 4)
    rt::refuse("attention takes arrays of (batch, heads, length, size), not ",
               q.shape().str(), ", ", k.shape().str(), " and ",
               v.shape().str());
  const Shape &ofQ = q.shape(), &ofK = k.shape();
  int64_t valueSize = v.shape()[Feature];
  requireShape("k", ofK, {ofQ[Batch], ofK[Head], ofK[Position], ofQ[Feature]});
  requireShape("v", v.shape(),
               {ofK[Batch], ofK[Head], ofK[Position], valueSize});
  if (ofK[Head] == 0 ? ofQ[Head] != 0 : ofQ[Head] % ofK[Head] != 0)
    rt::refuse("q has ", ofQ[Head], " heads, which is no multiple of the ",
               ofK[Head], " of k and v");
  if (int64_t size = std::max(ofQ[Feature], valueSize); size > largestSize)
    rt::refuse("attention takes a head size of at most ", largestSize, ", not ",
               size);
  return {ofQ[Batch], ofQ[Head], ofQ[Position], valueSize};
}

/// Without matrix cores, the queries and the weights pass through shared memory
/// too, and the waves meet there to reduce a row.
int64_t Tiling::sharedBytes() const {
  int64_t tiles = keys * (keySize + valueSize) * bytes;
  return isOnCores ? tiles : tiles + queries * ((keySize + keys) * bytes + 64);
}

/// Each warpgroup has 64 queries. With two, one has the cores while the other
/// works on its softmax. False if the builder's limits leave no room.
bool Tiling::fitWarpgroups(const PlanBuilder &builder, const Tuning &tuning,
                           const AnyArray &q) {
  // Short heads spend longer on the softmax, so four warpgroups share the
  // cores.
  int64_t mostQueries =
      std::max(keySize, valueSize) <= 64 && q.size() >= 1 << 22 ? 256 : 128;
  queries =
      tuning.choose("queries", coverExtent(q.shape()[Position], mostQueries),
                    {64, 128, mostQueries});
  queries = std::max<int64_t>(coverExtent(queries, 256), 64);
  groupSize = 2 * queries;
  // Two stages must fit beside the queries, and the scores beside the total.
  int64_t mostKeys =
      std::max(keySize, valueSize) > 128 || queries > 128 ? 64 : 128;
  keys = coverExtent(tuning.choose("keys", mostKeys, {32, 64, 128}), mostKeys);
  return groupSize <= builder.limits().groupSize &&
         builder.limits().sharedBytes ==
             int64_t(builder.device().info().sharedBytesPerGroup);
}

Tiling::Tiling(const PlanBuilder &builder, const AnyArray &q, const AnyArray &v)
    : bytes(q.element().size()) {
  const DeviceInfo &device = builder.device().info();
  keySize = coverExtent(q.shape()[Feature], largestSize);
  valueSize = coverExtent(v.shape()[Feature], largestSize);
  int64_t room = std::min<int64_t>(builder.limits().sharedBytes, 48 << 10);
  // A matrix instruction takes 16 keys.
  isOnCores = hasCoresFor(device, q.element().scalar(), /*tf32=*/false) &&
              16 * (keySize + valueSize) * bytes <= room;

  Tuning tuning = builder.tuning("attention", q.element(), q.size());
  int64_t widest = std::max(keySize, valueSize) * bytes;
  if (isHopper(device) && bytes == 2 && fitWarpgroups(builder, tuning, q))
    return;
  int64_t mostQueries = std::clamp<int64_t>((32 << 10) / widest, 64, 128);
  queries = coverExtent(
      tuning.choose("queries", coverExtent(q.shape()[Position], mostQueries),
                    {64, 128}),
      128);
  keys = coverExtent(tuning.choose("keys", 64, {32, 64, 128}), 128);
  while (sharedBytes() > room && queries > 1)
    (isOnCores || keys > queries ? keys : queries) /= 2;
  // A wave has 16 queries or more.
  groupSize = fitGroupSize(
      builder, isOnCores ? std::clamp<int64_t>(queries * 4, 64, 256) : 256);
  // The next tiles may wait in registers, of which long queries leave fewer.
  int64_t bytesPerItem = keySize * bytes > 256 ? 64 : 128;
  while (isOnCores && keys > 16 && sharedBytes() > bytesPerItem * groupSize)
    keys /= 2;
}

void kdsl::planAttention(PlanBuilder &builder, const AnyArray &q,
                         const AnyArray &k, const AnyArray &v,
                         const Output &output,
                         const AttentionOptions &options) {
  Shape shape = checkOperands(q, k, v);
  requireShape("the output of attention", output.shape(), shape);
  requireNoOverlap(builder, "attention", {q, k, v}, output);
  bool isDouble = q.element() == ScalarKind::Float64;
  double scale = options.scale.value_or(
      1 / std::sqrt(std::max<int64_t>(q.shape()[Feature], 1)));
  double binaryScale = scale * std::numbers::log2e;
  if (scale <= 0 || !std::isnormal(float(binaryScale)))
    rt::refuse("the scale of attention must be positive, and within the range "
               "of float32, not ",
               scale);
  Accessor sink =
      output.writer({{Batch}, {Head}, {Position}, {Feature}}, q.element());
  if (shape.elements() == 0)
    return;

  builder.addTuned([&] {
    Tiling tiling(builder, q, v);
    Symbol sizes = Symbol::library("linalg.attention", "Tiling")
                       .with({{"queries", tiling.queries},
                              {"keys", tiling.keys},
                              {"key_size", tiling.keySize},
                              {"value_size", tiling.valueSize},
                              {"group_size", tiling.groupSize}});
    Symbol kernel =
        Symbol::library("linalg.attention", "make_attention")
            .with({{"store", sink.function},
                   {"dtype", q.element()},
                   {"sum_type",
                    Type(isDouble ? ScalarKind::Float64 : ScalarKind::Float32)},
                   {"causal", options.causal},
                   {"tiling", sizes}});
    int64_t groups =
        shape[Batch] * shape[Head] * ceilDiv(shape[Position], tiling.queries);
    forEachGrid(builder, groups, [&](int64_t first, int64_t grid) {
      builder.launch(kernel, grid, tiling.groupSize,
                     {q, k, v, sink.argument, binaryScale, first});
    });
  });
}

namespace kdsl {
static void addFields(Call &call, AttentionOptions &options) {
  auto &[causal, scale] = options;
  call.addAll(causal, scale);
}
} // namespace kdsl

AnyArray kdsl::attention(const AnyArray &q, const AnyArray &k,
                         const AnyArray &v, const AttentionOptions &options,
                         const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const AnyArray &q, const AnyArray &k,
                     const AnyArray &v, const AttentionOptions &options) {
    planAttention(builder, q, k, v,
                  builder.result(q.element(), checkOperands(q, k, v)), options);
  };
  return callForResult(stream, addSteps, q, k, v, options);
}
