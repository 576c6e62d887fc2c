// Short work that a program repeats, where the host may be the slower side.

#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

using namespace kdsl;
using namespace kdsl::bench;

static constexpr uint64_t seed = 1;

/// The peer has the 50 kernels alone, and no probes.
Contest bench::stepWithProbes(const Setting &setting) {
  constexpr int64_t n = 256, kernels = 50;
  auto x = randomArray<float>(setting.device, n, seed);
  auto y = setting.device.empty<float>(n);
  auto expect = [] {
    return tabulate(
        n, [](int64_t i) { return float(kernels * randomReal(seed, i)); });
  };
  Probes probes(RaggedArray::packed(y, {Shape(n)}),
                {{.period = 1, .capacity = 256}});
  Job job = {y,
             [=] {
               y.buffer().fill(0);
               probes.drain(0);
             },
             matches(y, expect, {1e-3})};
  auto ours = [=] {
    Kernel saxpy = Module::fromString(sourceOf("saxpy.kdsl")).kernel();
    PlanBuilder builder(x.device());
    for (int i = 0; i < kernels; ++i)
      builder.launch(saxpy, 1, n, {1.0F, x, y});
    probes.plan(builder);
    Work step = [plan = builder.build()] { plan.run(); };
    // The judged run is to be a replay too.
    for (int i = 0; i < 3; ++i)
      step();
    return inARow(job, step, step);
  };
  auto byHand = [=] {
    Work step = bareGraph({"saxpy", 1, n, {1}, {x, y}, {n}},
                          sourceOf("saxpy.cu"), kernels);
    return inARow(job, step, step);
  };
  Contest contest = {.size = "50 kernels and a probe",
                     .ours = {{"kdsl", ours}}};
  if (isCuda(setting.device))
    contest.peers.push_back({"CUDA graph", byHand});
  return contest;
}

/// `judged` is `call` with its result put where the job wants it.
static Contest againstPlan(std::string size, const Job &job, const Work &judged,
                           const Work &call,
                           const std::function<void(PlanBuilder &)> &addSteps) {
  auto planned = [=] {
    PlanBuilder builder(job.device());
    addSteps(builder);
    Work run = [plan = builder.build()] { plan.run(); };
    return inARow(job, run, run);
  };
  return {.size = std::move(size),
          .ours = {{"kdsl", [=] { return inARow(job, judged, call); }}},
          .peers = {{"its plan", planned}}};
}

Contest bench::oneOffSum(const Setting &setting) {
  constexpr int64_t n = 1 << 20;
  auto x = randomArray<float>(setting.device, n, seed);
  auto total = setting.device.empty<float>(1);
  auto expect = [] {
    return std::vector{
        parallelSum(n, [](int64_t i) { return randomReal(seed, i); })};
  };
  auto sum = [=] { return reduce(x, Operation::sum()); };
  return againstPlan(
      "sum of " + describe(n, "float32"),
      writing(total, matches(total, expect, {0.02})),
      [=] { total.copyFrom(sum()); }, sum,
      [=](PlanBuilder &builder) {
        planReduce(builder, x, total, Operation::sum());
      });
}

/// All runs but the first find the keys in order, which a radix sort ignores.
Contest bench::oneOffSort(const Setting &setting) {
  constexpr int64_t n = 1 << 20;
  auto keys = setting.device.empty<uint32_t>(n);
  auto expect = [] {
    std::vector values =
        tabulate(n, [](int64_t i) { return randomBits(seed, i); });
    std::ranges::sort(values);
    return values;
  };
  Work call = [=] { sort(keys); };
  return againstPlan(
      "sort of " + describe(n, "uint32"),
      {keys, [=] { randomize(keys, seed); }, matches(keys, expect)}, call, call,
      [=](PlanBuilder &builder) { planSort(builder, keys); });
}
