// Products on the matrix cores.

#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::bench;
using enum ScalarKind;

namespace {

/// Batches of c = a @ b, where a factor may be a transposed view.
struct Operands {
  Operands(const Setting &setting, const CoreProduct &usual);

  Job job() const;
  Contest contest() const;
  /// Of the example, whose groups are persistent.
  Launch gemmLaunch() const {
    return {"gemm",
            c.device().info().computeUnits,
            256,
            {},
            {a.reshape({p.rows, p.inner}),
             b.transpose({0, 2, 1}).reshape({p.columns, p.inner}),
             c.reshape({p.rows, p.columns})}};
  }

  CoreProduct p;
  AnyArray a, b, c;
};

} // namespace

static CoreProduct resize(CoreProduct product, const Setting &setting) {
  if (setting.isUsual && isGpu(setting.device))
    return product;
  bool hasAll = setting.size.rank() == 3;
  product.batches = std::min<int64_t>(product.batches, 2);
  product.rows = setting.matrix()[0];
  product.inner = hasAll ? setting.size[1] : setting.matrix()[1];
  product.columns = hasAll ? setting.size[2] : product.inner;
  return product;
}

static AnyArray makeFactor(const Device &device, const CoreProduct &product,
                           int number) {
  int64_t sides[] = {product.rows, product.inner, product.columns};
  bool isTransposed = product.transposes[number] == 'T';
  AnyArray array = randomArray(device, product.factor,
                               {product.batches, sides[number + isTransposed],
                                sides[number + !isTransposed]},
                               number + 1);
  return isTransposed ? array.transpose({0, 2, 1}) : array;
}

Operands::Operands(const Setting &setting, const CoreProduct &usual)
    : p(resize(usual, setting)), a(makeFactor(setting.device, p, 0)),
      b(makeFactor(setting.device, p, 1)),
      c(setting.device.empty(p.factor == Int8     ? Int32
                             : isFloat8(p.factor) ? ScalarKind::BFloat16
                                                  : p.factor,
                             {p.batches, p.rows, p.columns})) {}

Job Operands::job() const {
  auto expect = [*this] {
    auto exact = c.device().empty<double>(c.shape());
    // Neighbouring items take neighbouring rows.
    Shape swapped = {0, 2, 1};
    runHelper(c.device(), "exact_product", groupsFor(c.size(), 8),
              {transpose(a, swapped).transpose(swapped), b, exact});
    return exact.reshape(-1);
  };
  // One rounding of the result, and errors that add up at random. Those of
  // tf32, and of cuBLAS's partial sums, are far larger than those of float32.
  double spread = std::sqrt(p.inner);
  Tolerance tolerance = {std::min(1e-2 * spread, 0.5),
                         c.element() == ScalarKind::BFloat16 ? 0x1p-8
                                                             : 0x1p-10};
  if (p.factor == Int8 || p.factor == Float64)
    tolerance = {1e-13 * spread};
  return writing(c, matchesArray(c, expect, tolerance));
}

Contest Operands::contest() const {
  std::string type(nameOf(p.factor));
  return {.size = (p.batches > 1 ? std::to_string(p.batches) + " of " : "") +
                  describe({p.rows, p.inner, p.columns}, type),
          .flops = 2.0 * c.size() * p.inner};
}

Contest bench::coreProduct(const Setting &setting, CoreProduct usual) {
  Operands x(setting, usual);
  Job job = x.job();
  Contest contest = x.contest();
  contest.ours = plansFor(setting, job, [=](PlanBuilder &builder) {
    planMatmul(builder, x.a, x.b, x.c,
               {.type = x.c.element().scalar(), .tf32 = true});
  });
  contest.peers = isFloat8(x.p.factor)
                      ? torchPeer("cuBLASLt", job, "float8",
                                  {x.p.rows, x.p.inner, x.p.columns})
                      : cudaPeer("cuBLAS", job,
                                 [=] { return cublasOnCores(x.a, x.b, x.c); });
  return contest;
}

Contest bench::gemmExample(const Setting &setting) {
  Operands x(setting, {ScalarKind::BFloat16, 4096, 4096, 4096});
  Job job = x.job();
  Contest contest = withKernels(x.contest(), job, x.gemmLaunch());
  for (bool usesTma : {false, true})
    for (Contest::Entry &peer :
         torchPeer(usesTma ? "Triton, TMA" : "Triton", job, "gemm",
                   {usesTma, x.p.rows, x.p.inner, x.p.columns}))
      contest.peers.push_back(std::move(peer));
  return contest;
}

/// Each side is timed once, before it compiles anything else. So this is a
/// process's very first call only if no other benchmark has run.
Contest bench::firstGemm(const Setting &setting) {
  // Large enough to get the specialised code that real work gets.
  constexpr int64_t side = 256;
  std::string source = sourceOf("gemm.kdsl");
  std::string_view type = "columns), float32";
  source.insert(source.find(type) + type.size(), ", 0");
  AnyArray zeros = setting.device.zeros(ScalarKind::BFloat16, {3, side, side});
  Launch launch = {
      "gemm",
      1,
      256,
      {},
      {zeros.select(0, 0), zeros.select(0, 1), zeros.select(0, 2)}};
  source = withFreshConstant(source, ", 0)");
  double time = timeOnHost([&] {
    inKdsl(launch, source)();
    setting.device.wait();
  });

  Operands x({setting.device, {side, side}}, {ScalarKind::BFloat16});
  Job job = x.job();
  auto prepare = [=] {
    Contender contender = contenderFor(job, inKdsl(x.gemmLaunch(), source));
    contender.time = [time] { return time; };
    return contender;
  };
  return {.size = "examples/gemm.kdsl",
          .ours = {{"kdsl", prepare}},
          .peers = torchPeer("Triton", job, "first_gemm", {side, side, side})};
}
