#include "Algorithms.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::tool;

template <Operation (*MakeOperation)()>
static Algorithm reduction(std::string name) {
  return {
      std::move(name),
      {"x"},
      {"--axis"},
      [](const Request &request) {
        return reduce(request.inputs[0], MakeOperation(), request.axes());
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planReduce(builder, request.inputs[0], result, MakeOperation(),
                   request.axes());
      }};
}

static Algorithm cumsum() {
  return {
      "cumsum",
      {"x"},
      {"--axis"},
      [](const Request &request) {
        AnyArray sums =
            scan(request.inputs[0], Operation::sum(), {request.axes()});
        return request.settings.axis ? sums : sums.reshape(sums.size());
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        const AnyArray &x = request.inputs[0];
        planScan(builder, x, result.reshape(x.shape()), Operation::sum(),
                 {request.axes()});
      }};
}

static Algorithm sorted() {
  return {"sort",
          {"x"},
          {"--axis"},
          [](const Request &request) {
            // The tuner needs the input as it was.
            const AnyArray &x = request.inputs[0];
            AnyArray keys =
                x.device().empty(x.element(), x.shape(), x.layout());
            keys.buffer().copyFrom(x.buffer());
            sort(keys, {request.axisOrLast()});
            return keys;
          },
          [](PlanBuilder &builder, const Request &request, const AnyArray &) {
            planSort(builder, request.inputs[0], {request.axisOrLast()});
          }};
}

static Algorithm sortingOrder() {
  return {
      "argsort",
      {"x"},
      {"--axis"},
      [](const Request &request) -> AnyArray {
        return argsort(request.inputs[0], {request.axisOrLast()});
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planArgsort(builder, request.inputs[0], result, {request.axisOrLast()});
      }};
}

static Algorithm transposed() {
  return {
      "transpose",
      {"x"},
      {},
      [](const Request &request) { return transpose(request.inputs[0]); },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planTranspose(builder, request.inputs[0], result);
      }};
}

static Algorithm product() {
  return {
      "matmul",
      {"a", "b"},
      {},
      [](const Request &request) {
        return matmul(request.inputs[0], request.inputs[1]);
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planMatmul(builder, request.inputs[0], request.inputs[1], result);
      }};
}

static Algorithm attended() {
  return {
      "attention",
      {"q", "k", "v"},
      {"--causal"},
      [](const Request &request) {
        return attention(request.inputs[0], request.inputs[1],
                         request.inputs[2], {request.settings.causal});
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planAttention(builder, request.inputs[0], request.inputs[1],
                      request.inputs[2], result, {request.settings.causal});
      }};
}

template <bool Inverse>
static Algorithm spectrum() {
  return {
      Inverse ? "ifft" : "fft",
      {"x"},
      {"--axis"},
      [](const Request &request) {
        return fft(request.inputs[0], {request.axisOrLast(), Inverse});
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planFft(builder, request.inputs[0], result,
                {request.axisOrLast(), Inverse});
      }};
}

static Algorithm density() {
  return {
      "kde",
      {"samples", "support", "bandwidths"},
      {},
      [](const Request &request) {
        return kde(request.inputs[0], request.inputs[1], request.inputs[2]);
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planKde(builder, request.inputs[0], request.inputs[1],
                request.inputs[2], result);
      }};
}

static Algorithm clickDistribution() {
  return {
      "clicks",
      {"alpha", "beta"},
      {},
      [](const Request &request) {
        return clicks(request.inputs[0], request.inputs[1]);
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planClicks(builder, request.inputs[0], request.inputs[1], result);
      }};
}

/// An algorithm of one input, along one axis.
template <auto Apply, auto Plan>
static Algorithm alongAxis(std::string name) {
  return {
      std::move(name),
      {"x"},
      {"--axis"},
      [](const Request &request) {
        return Apply(request.inputs[0], request.axisOrLast(), {});
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        Plan(builder, request.inputs[0], result, request.axisOrLast());
      }};
}

static AnyArray evenIrfft(const Input &x, int axis,
                          const OptionalStream &stream) {
  return irfft(x, {}, axis, stream);
}

/// One whose result has a length that depends on the values.
template <auto Apply, auto Plan>
static Algorithm selection(std::string name) {
  return {
      std::move(name),
      {"x"},
      {},
      [](const Request &request) -> AnyArray {
        return Apply(request.inputs[0], {});
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        AnyArray all =
            builder.temporary(result.element(), request.inputs[0].size());
        Plan(builder, request.inputs[0], all,
             builder.temporary(ScalarKind::Int64, 1));
        planCopy(builder, all.slice(0, {0, result.size()}), result);
      }};
}

static Algorithm largest() {
  static constexpr auto options = [](const Request &request) {
    return TopKOptions{request.settings.k.value_or(0), request.axisOrLast()};
  };
  return {
      "topk",
      {"x"},
      {"--axis", "--k"},
      [](const Request &request) {
        return topK(request.inputs[0], options(request)).first;
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planTopK(builder, request.inputs[0], result,
                 builder.temporary(ScalarKind::Int64, result.shape()),
                 options(request));
      }};
}

/// NumPy's default range.
static BinRange rangeOf(const AnyArray &x) {
  if (x.size() == 0 || !x.element().isScalar() ||
      isComplex(x.element().scalar()))
    return {0, 1};
  auto find = [&](const Operation &operation) {
    return reduce(Input(x).then(Transform::cast(ScalarKind::Float64)),
                  operation)
        .as<double>()
        .item();
  };
  double low = find(Operation::min()), high = find(Operation::max());
  if (!std::isfinite(low) || !std::isfinite(high))
    throw Error(
        Error::Kind::Argument,
        "the values include NaN or an infinity, so the histogram has no range");
  return low < high ? BinRange{low, high} : BinRange{low - 0.5, high + 0.5};
}

static Algorithm counted() {
  return {
      "histogram",
      {"x"},
      {"--bins"},
      [](const Request &request) -> AnyArray {
        int64_t bins = request.settings.bins.value_or(10);
        if (bins < 1)
          throw UsageError("--bins must be at least 1");
        return histogram(request.inputs[0], bins, rangeOf(request.inputs[0]));
      },
      [](PlanBuilder &builder, const Request &request, const AnyArray &result) {
        planHistogram(builder, request.inputs[0], result,
                      rangeOf(request.inputs[0]));
      }};
}

static std::vector<Algorithm> algorithms() {
  return {reduction<Operation::sum>("sum"),
          reduction<Operation::min>("min"),
          reduction<Operation::max>("max"),
          reduction<Operation::argmin>("argmin"),
          reduction<Operation::argmax>("argmax"),
          cumsum(),
          sorted(),
          sortingOrder(),
          largest(),
          selection<unique, planUnique>("unique"),
          selection<flatNonzero, planFlatNonzero>("flatnonzero"),
          counted(),
          transposed(),
          product(),
          attended(),
          spectrum<false>(),
          spectrum<true>(),
          alongAxis<rfft, planRfft>("rfft"),
          alongAxis<evenIrfft, planIrfft>("irfft"),
          alongAxis<softmax, planSoftmax>("softmax"),
          density(),
          clickDistribution()};
}

bool tool::isAlgorithm(const std::string &name) {
  return std::ranges::count(algorithms(), name, &Algorithm::name);
}

static std::string join(const std::vector<std::string> &words) {
  std::string text;
  for (const std::string &word : words)
    text += (text.empty() ? "" : ", ") + word;
  return text;
}

std::string tool::algorithmNames() {
  std::vector<std::string> names;
  for (const Algorithm &algorithm : algorithms())
    names.push_back(algorithm.name);
  return join(names);
}

Algorithm tool::chooseAlgorithm(const std::string &name,
                                const Options &options) {
  std::vector<Algorithm> all = algorithms();
  auto found = std::ranges::find(all, name, &Algorithm::name);
  if (found == all.end())
    throw UsageError("unknown operation '" + name + "'; the operations are " +
                     algorithmNames());
  size_t count = found->inputs.size();
  if (options.arguments.size() != count)
    throw UsageError(found->name + " takes " + std::to_string(count) +
                     (count == 1 ? " input (" : " inputs (") +
                     join(found->inputs) + "), not " +
                     std::to_string(options.arguments.size()));
  for (const std::string &setting : options.algorithmSettings.given())
    if (!std::ranges::count(found->takes, setting))
      throw UsageError(found->name + " takes no " + setting);
  if (std::ranges::count(found->takes, "--k") && !options.algorithmSettings.k)
    throw UsageError(found->name + " needs --k");
  return *found;
}
