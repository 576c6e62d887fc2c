#include "Benchmarks.h"
#include "Data.h"
#include "Launch.h"

using namespace kdsl;
using namespace kdsl::bench;

static constexpr std::array<float, 3> bandwidthOf = {0.5, 0.625, 0.75};

namespace {

/// The size is samples x points.
struct Estimate {
  Estimate(const Setting &setting, int64_t variables)
      : sampleCount(setting.matrix()[0]), pointCount(setting.matrix()[1]),
        samples(
            randomArray<float>(setting.device, {sampleCount, variables}, 1)),
        points(randomArray<float>(setting.device, {pointCount, variables}, 2)),
        bandwidths(
            setting.device.upload(std::span(bandwidthOf).first(variables))),
        density(setting.device.empty<float>(pointCount)) {}

  Job job() const {
    auto expect = [*this] {
      auto exact = density.device().empty<double>(pointCount);
      runHelper(exact.device(), "exact_density", pointCount,
                {samples, points, bandwidths, exact});
      return exact;
    };
    return writing(density, matchesArray(density, expect, {.relative = 1e-4}));
  }

  std::string size() const {
    return describe({sampleCount, pointCount}, "float32");
  }

  Launch launch(std::string kernel, std::vector<float> scalars,
                std::vector<AnyArray> arrays) const {
    return {
        std::move(kernel), groupsFor(pointCount, 128), 128, std::move(scalars),
        std::move(arrays), {sampleCount, pointCount}};
  }

  int64_t sampleCount, pointCount;
  Array<float> samples, points, bandwidths, density;
};

} // namespace

static Contest libraryKde(const Setting &setting, int64_t variables) {
  Estimate kde(setting, variables);
  Job job = kde.job();
  auto addSteps = [=](PlanBuilder &builder) {
    planKde(builder, kde.samples, kde.points, kde.bandwidths, kde.density);
  };
  auto plainKernel = [=] {
    return inCudaC(
        kde.launch("density", {},
                   {kde.samples, kde.points, kde.bandwidths, kde.density}),
        "constexpr int VARIABLES = " + std::to_string(variables) + ";\n" +
            sourceOf("density.cu"));
  };
  return {.size = kde.size(),
          .ours = plansFor(setting, job, addSteps),
          .peers = cudaPeer("CUDA C", job, plainKernel)};
}

Contest bench::kdeOfOne(const Setting &setting) {
  return libraryKde(setting, 1);
}

Contest bench::kdeOfThree(const Setting &setting) {
  return libraryKde(setting, 3);
}

Contest bench::tiledKde(const Setting &setting) {
  Estimate kde(setting, 1);
  return withKernels({kde.size()}, kde.job(),
                     kde.launch("kde", {bandwidthOf[0]},
                                {kde.samples.reshape(-1),
                                 kde.points.reshape(-1), kde.density}));
}
