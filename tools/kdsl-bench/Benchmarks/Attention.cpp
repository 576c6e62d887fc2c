#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

using namespace kdsl;
using namespace kdsl::bench;

namespace {

/// The size counts the scores of one head.
struct Heads {
  Heads(const Setting &setting, bool isCausal, int64_t size)
      : isCausal(isCausal),
        shape(isGpu(setting.device) ? 4 : 1, isGpu(setting.device) ? 16 : 2,
              setting.matrix()[0], size),
        q(input(setting, 1)), k(input(setting, 2)), v(input(setting, 3)),
        out(setting.device.empty(q.element(), shape)) {}

  AnyArray input(const Setting &setting, uint64_t seed) const {
    return randomArray(setting.device, ScalarKind::BFloat16, shape, seed);
  }

  /// With the batches and the heads as one axis.
  AnyArray merged(const AnyArray &array) const {
    return array.reshape({-1, shape[2], shape[3]});
  }

  Job job() const {
    auto expect = [*this] {
      auto exact = out.device().empty<double>(merged(out).shape());
      Shape swapped = {0, 2, 1};
      runHelper(out.device(), "exact_attention", out.size() / shape[3],
                {transpose(merged(q), swapped).transpose(swapped), merged(k),
                 merged(v), isCausal, exact});
      return exact.reshape(-1);
    };
    // The weights are rounded to bfloat16, which shows most in the shortest
    // rows.
    double absolute = isCausal || shape[2] < 1024 ? 4e-3 : 3e-4;
    return writing(out, matchesArray(out, expect, {absolute, 0x1p-8}));
  }

  Contest contest() const {
    return {.size = describe(shape, "bfloat16"),
            .flops = (isCausal ? 2.0 : 4.0) * out.size() * shape[2]};
  }

  bool isCausal;
  Shape shape;
  AnyArray q, k, v, out;
};

} // namespace

Contest bench::libraryAttention(const Setting &setting, bool isCausal,
                                int64_t headSize) {
  Heads x(setting, isCausal, headSize);
  Job job = x.job();
  Contest contest = x.contest();
  contest.ours = plansFor(setting, job, [=](PlanBuilder &builder) {
    planAttention(builder, x.q, x.k, x.v, x.out, {.causal = isCausal});
  });
  contest.peers =
      torchPeer("cuDNN", job, "cudnn",
                {isCausal, x.shape[0], x.shape[1], x.shape[2], x.shape[3]});
  return contest;
}

Contest bench::attentionExample(const Setting &setting) {
  Heads x(setting, /*isCausal=*/false, 128);
  Job job = x.job();
  int64_t heads = x.shape[0] * x.shape[1], length = x.shape[2];
  Contest contest = withKernels(
      x.contest(), job,
      {"attention",
       {groupsFor(length, 128), heads},
       256,
       {},
       {x.merged(x.q), x.merged(x.k), x.merged(x.v), x.merged(x.out)}});
  contest.peers = torchPeer("Triton", job, "attention", {heads, length, 128});
  return contest;
}
