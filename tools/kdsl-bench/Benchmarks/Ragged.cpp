#include "Benchmarks.h"
#include "Contenders/Vendor.h"
#include "Data.h"

#include <cmath>

using namespace kdsl;
using namespace kdsl::bench;

static constexpr uint64_t matrixSeed = 1, vectorSeed = 2;

/// Shapes whose sides are from 16 to 2048, with evenly spread logarithms. They
/// fill `elements` but for less than one matrix of the least size.
static std::vector<Shape> randomShapes(int64_t elements) {
  std::vector<Shape> shapes;
  for (uint64_t draw = 0; elements >= 256; draw += 2) {
    auto side = [](uint64_t index) {
      return std::lround(std::exp2(7.5 + 3.5 * randomReal(3, index)));
    };
    Shape shape = {side(draw), side(draw + 1)};
    if (shape.elements() <= elements) {
      shapes.push_back(shape);
      elements -= shape.elements();
    }
  }
  return shapes;
}

namespace {

/// Each matrix times a vector of its own. All three kinds lie packed.
struct Products {
  Products(const AnyArray &matrices, std::vector<Shape> matrixShapes)
      : shapes(std::move(matrixShapes)),
        a(RaggedArray::packed(matrices, shapes)), x(vectorsAlong(1)),
        y(vectorsAlong(0)) {
    randomize(x.flat(), vectorSeed);
  }

  RaggedArray vectorsAlong(unsigned axis) const {
    std::vector<Shape> lengths;
    int64_t total = 0;
    for (const Shape &shape : shapes) {
      lengths.emplace_back(shape[axis]);
      total += shape[axis];
    }
    return RaggedArray::packed(a.flat().device().empty<float>(total), lengths);
  }

  std::vector<double> expect() const {
    struct Row {
      int64_t a, x, length;
    };
    std::vector<Row> rows;
    for (size_t i = 0; i < shapes.size(); ++i)
      for (int64_t row = 0; row < shapes[i][0]; ++row)
        rows.push_back({a.items()[i].start + row * shapes[i][1],
                        x.items()[i].start, shapes[i][1]});
    return tabulate(int64_t(rows.size()), [&](int64_t i) {
      return sumOver(0, rows[i].length, [&](int64_t k) {
        return randomReal(matrixSeed, rows[i].a + k) *
               randomReal(vectorSeed, rows[i].x + k);
      });
    });
  }

  Job job() const {
    return writing(y.flat(),
                   matches(y.flat(), [*this] { return expect(); }, {1e-3}));
  }

  std::vector<Shape> shapes;
  RaggedArray a, x, y;
};

} // namespace

Contest bench::raggedProducts(const Setting &setting) {
  int64_t n = std::max<int64_t>(setting.count(), 256);
  auto matrices = randomArray<float>(setting.device, n, matrixSeed);
  Products ragged(matrices, randomShapes(n));
  RaggedGemv gemv = {ragged.a, ragged.x, ragged.y};
  for (int64_t i = 0; i < std::ssize(ragged.shapes); ++i)
    gemv.terms.push_back({{i, i}});
  auto addSteps = [=](PlanBuilder &builder) { planRaggedGemv(builder, gemv); };

  auto [rows, columns] = Setting{setting.device, n}.matrix();
  Products dense(matrices, {{rows, columns}});
  auto inCublas = [=] {
    return cublasGemv(dense.a[0].as<float>(), dense.x.flat().as<float>(),
                      dense.y.flat().as<float>());
  };
  return {.size = describe(n, "float32"),
          .bytes = 4.0 * n,
          .ours = plansFor(setting, ragged.job(), addSteps),
          .peers = cudaPeer("cuBLAS", dense.job(), inCublas)};
}
