#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::bench;

namespace {

/// c = a b. A size of three extents is rows x inner x columns.
struct Product {
  explicit Product(const Setting &setting)
      : rows(setting.matrix()[0]),
        inner(setting.size.rank() == 3 ? setting.size[1] : setting.matrix()[1]),
        columns(setting.size.rank() == 3 ? setting.size[2] : inner),
        a(randomArray<float>(setting.device, {rows, inner}, 1)),
        b(randomArray<float>(setting.device, {inner, columns}, 2)),
        c(setting.device.empty<float>({rows, columns})) {}

  Job job() const {
    auto expect = [*this] {
      std::vector<double> row = foldOfRandom(1, rows, inner);
      return tabulate(columns, [&](int64_t column) {
        return sumOver(0, inner, [&](int64_t k) {
          return row[k] * randomReal(2, k * columns + column);
        });
      });
    };
    // Tight enough to refuse the tensor cores' shorter floats.
    return writing(c, foldsTo(c, expect, 1e-5 * std::sqrt(rows * inner)));
  }

  Contest contest() const {
    return {.size = describe({rows, inner, columns}, "float32"),
            .flops = 2.0 * rows * inner * columns};
  }

  Launch tiledLaunch() const {
    return {"matmul",  {groupsFor(columns, 16), groupsFor(rows, 16)},
            {16, 16},  {},
            {a, b, c}, {rows, inner, columns}};
  }

  int64_t rows, inner, columns;
  Array<float> a, b, c;
};

} // namespace

Contest bench::matrixProduct(const Setting &setting) {
  Product product(setting);
  Job job = product.job();
  Contest contest = product.contest();
  contest.ours = plansFor(setting, job, [=](PlanBuilder &builder) {
    planMatmul(builder, product.a, product.b, product.c);
  });
  contest.peers = cudaPeer("cuBLAS", job, [=] {
    return cublasMatmul(product.a, product.b, product.c);
  });
  return contest;
}

Contest bench::tiledMatmul(const Setting &setting) {
  Product product(setting);
  Contest contest = product.contest();
  // For each tile, an item copies two elements in and reads a row and a column.
  contest.accesses =
      1.0 * product.c.size() * (groupsFor(product.inner, 16) * (4 + 32) + 1);
  return withKernels(contest, product.job(), product.tiledLaunch());
}

Contest bench::compileMatmul(const Setting &setting) {
  // Large enough to get the specialised code that real work gets.
  Product product({setting.device, {256, 256}});
  auto contender = [job = product.job(), launch = product.tiledLaunch()](
                       auto compile, const char *file, const char *start) {
    auto load = [=] {
      return compile(launch, withFreshConstant(sourceOf(file), start));
    };
    Contender result = contenderFor(job, load());
    result.time = [=] {
      Work loaded;
      return timeOnHost([&] { loaded = load(); });
    };
    return result;
  };
  Contest contest = {"tiled matmul"};
  contest.ours.push_back(
      {"kdsl",
       [=] { return contender(inKdsl, "matmul.kdsl", "total = float32(0)"); }});
  if (isCuda(setting.device))
    contest.peers.push_back(
        {"NVRTC",
         [=] { return contender(inCudaC, "matmul.cu", "total = 0"); }});
  return contest;
}
