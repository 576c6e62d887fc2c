// The algorithms, but for those of Selections.cpp and Statistics.cpp.

#include "Library.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/variant.h>

using namespace kdsl;
using namespace kdsl::python;

static void bindPrimitives(nb::module_ &m) {
  defineCall(
      m, "reduce",
      +[](const Input &x, const Operation &operation, const OptionalAxes &axes,
          const Stream &stream) {
        return reduce(x, operation, toAxes(axes), stream);
      });
  m.def(
      "plan_reduce",
      [](PlanBuilder &builder, const Input &x, const Output &out,
         const Operation &operation, const OptionalAxes &axes) {
        planReduce(builder, x, out, operation, toAxes(axes));
      },
      withoutGil);

  nb::class_<ScanOptions>(m, "ScanOptions")
      .def("__init__", [](ScanOptions *self, const OptionalAxes &axes,
                          bool exclusive, bool deterministic) {
        new (self) ScanOptions{toAxes(axes), exclusive, deterministic};
      });
  defineCall(
      m, "scan",
      +[](const Input &x, const Operation &operation,
          const ScanOptions &options, const Stream &stream) {
        return scan(x, operation, options, stream);
      });
  m.def("plan_scan", planScan, withoutGil);

  defineCall(
      m, "transpose",
      +[](const Input &x, const Integers &order, const Stream &stream) {
        return transpose(x, Shape(order), stream);
      });
  m.def(
      "plan_transpose",
      [](PlanBuilder &builder, const Input &x, const Output &out,
         const Integers &order) {
        planTranspose(builder, x, out, Shape(order));
      },
      withoutGil);

  nb::class_<BinRange>(m, "BinRange").def(nb::init<double, double>());
  defineCall(
      m, "histogram",
      +[](const Input &x, int64_t bins, const std::optional<BinRange> &range,
          const Stream &stream) {
        return AnyArray(histogram(x, bins, range, stream));
      });
  m.def("plan_histogram", planHistogram, withoutGil);
}

static void bindSorts(nb::module_ &m) {
  nb::class_<SortOptions>(m, "SortOptions")
      .def("__init__",
           [](SortOptions *self, const OptionalAxes &axes, bool descending) {
             new (self) SortOptions{toAxes(axes), descending};
           });
  defineCall(
      m, "sort",
      +[](const AnyArray &keys, const SortOptions &options,
          const Stream &stream) { sort(keys, options, stream); });
  m.def("plan_sort", planSort, withoutGil);
  defineCall(
      m, "sort_pairs",
      +[](const AnyArray &keys, const AnyArray &values,
          const SortOptions &options,
          const Stream &stream) { sortPairs(keys, values, options, stream); });
  m.def("plan_sort_pairs", planSortPairs, withoutGil);
  defineCall(
      m, "argsort",
      +[](const AnyArray &keys, const SortOptions &options,
          const Stream &stream) {
        return AnyArray(argsort(keys, options, stream));
      });
  m.def("plan_argsort", planArgsort, withoutGil);
}

static void bindProducts(nb::module_ &m) {
  nb::class_<MatmulOptions>(m, "MatmulOptions")
      .def("__init__", [](MatmulOptions *self,
                          const std::optional<std::string> &type, bool tf32) {
        new (self) MatmulOptions{
            .type = type ? scalarKindNamed(*type) : std::nullopt, .tf32 = tf32};
      });
  defineCall(
      m, "matmul",
      +[](const Input &a, const Input &b, const MatmulOptions &options,
          const Stream &stream) { return matmul(a, b, options, stream); });
  m.def("plan_matmul", planMatmul, withoutGil);

  defineCall(
      m, "dot",
      +[](const AnyArray &a, const AnyArray &b, int axis,
          const Stream &stream) { return dot(a, b, axis, stream); });
  m.def("plan_dot", planDot, withoutGil);
  defineCall(
      m, "csr_matvec",
      +[](const AnyArray &data, const AnyArray &indices, const AnyArray &indptr,
          const AnyArray &x, const Stream &stream) {
        return csrMatvec({data, indices, indptr}, x, stream);
      });
  m.def(
      "plan_csr_matvec",
      [](PlanBuilder &builder, const AnyArray &data, const AnyArray &indices,
         const AnyArray &indptr, const AnyArray &x, const Output &y) {
        planCsrMatvec(builder, {data, indices, indptr}, x, y);
      },
      withoutGil);

  nb::class_<AttentionOptions>(m, "AttentionOptions")
      .def(nb::init<bool, std::optional<double>>());
  defineCall(
      m, "attention",
      +[](const AnyArray &q, const AnyArray &k, const AnyArray &v,
          const AttentionOptions &options, const Stream &stream) {
        return attention(q, k, v, options, stream);
      });
  m.def("plan_attention", planAttention, withoutGil);
}

static void bindSpectra(nb::module_ &m) {
  nb::class_<FftOptions>(m, "FftOptions")
      .def("__init__",
           [](FftOptions *self, const OptionalAxes &axes, bool inverse) {
             new (self) FftOptions{toAxes(axes), inverse};
           });
  defineCall(
      m, "fft",
      +[](const Input &x, const FftOptions &options, const Stream &stream) {
        return fft(x, options, stream);
      });
  m.def("plan_fft", planFft, withoutGil);
  defineCall(
      m, "rfft", +[](const Input &x, int axis, const Stream &stream) {
        return rfft(x, axis, stream);
      });
  m.def("plan_rfft", planRfft, withoutGil);
  defineCall(
      m, "irfft",
      +[](const Input &x, std::optional<int64_t> length, int axis,
          const Stream &stream) { return irfft(x, length, axis, stream); });
  m.def("plan_irfft", planIrfft, withoutGil);
  defineCall(
      m, "clicks",
      +[](const AnyArray &alpha, const AnyArray &beta, const Stream &stream) {
        return clicks(alpha, beta, stream);
      });
  m.def("plan_clicks", planClicks, withoutGil);

  using Density = std::optional<Constant>;
  defineCall(
      m, "kde",
      +[](const AnyArray &samples, const AnyArray &support,
          const AnyArray &widths, const Density &g, const Stream &stream) {
        return kde(samples, support, widths, g ? Symbol(*g) : normalDensity(),
                   stream);
      });
  m.def(
      "plan_kde",
      [](PlanBuilder &builder, const AnyArray &samples, const AnyArray &support,
         const AnyArray &widths, const Output &out, const Density &g) {
        planKde(builder, samples, support, widths, out,
                g ? Symbol(*g) : normalDensity());
      },
      withoutGil);
}

static void bindRagged(nb::module_ &m) {
  using Pairs = std::vector<std::pair<int64_t, int64_t>>;
  using Coefficient = RaggedGemv::Coefficient;
  nb::class_<RaggedArray>(m, "RaggedArray")
      .def("__init__",
           [](RaggedArray *self, const AnyArray &flat,
              const std::vector<std::array<int64_t, 5>> &given) {
             std::vector<RaggedArray::Item> items;
             for (auto [start, rows, columns, rowStride, columnStride] : given)
               items.push_back({start, rows, columns, rowStride, columnStride});
             new (self) RaggedArray(flat, std::move(items));
           })
      .def("_item", &RaggedArray::operator[]);
  nb::class_<RaggedGemv>(m, "RaggedGemv")
      .def("__init__", [](RaggedGemv *self, const RaggedArray &a,
                          const RaggedArray &x, const RaggedArray &y,
                          const std::vector<Pairs> &given,
                          const Coefficient &alpha, const Coefficient &beta,
                          const Coefficient &gamma,
                          const std::optional<RaggedArray> &yIn,
                          const std::optional<Integers> &subset) {
        std::vector<std::vector<RaggedGemv::Term>> terms;
        for (const Pairs &pairs : given)
          for (auto &own = terms.emplace_back(); auto [matrix, vector] : pairs)
            own.push_back({matrix, vector});
        new (self) RaggedGemv{a,     x,   y,     std::move(terms), alpha, beta,
                              gamma, yIn, subset};
      });
  defineCall(
      m, "ragged_gemv", +[](const RaggedGemv &gemv, const Stream &stream) {
        raggedGemv(gemv, stream);
      });
  m.def(
      "plan_ragged_gemv",
      [](PlanBuilder &builder, const RaggedGemv &gemv) {
        planRaggedGemv(builder, gemv);
      },
      withoutGil);

  nb::class_<Probes>(m, "Probes")
      .def("__init__",
           [](Probes *self, const RaggedArray &vectors, const Pairs &given) {
             std::vector<Probes::Probe> probes;
             for (auto [period, capacity] : given)
               probes.push_back({period, capacity});
             new (self) Probes(vectors, std::move(probes));
           })
      .def("plan", &Probes::plan, withoutGil)
      .def(
          "record",
          [](const Probes &self, const Stream &stream) { self.record(stream); },
          withoutGil)
      .def(
          "drain",
          [](const Probes &self, size_t probe, const Stream &stream) {
            return self.drain(probe, stream).upload(Device::open("cpu"));
          },
          withoutGil);
}

void python::bindLibrary(nb::module_ &m) {
  bindPrimitives(m);
  bindSorts(m);
  bindProducts(m);
  bindSpectra(m);
  bindRagged(m);
  bindSelections(m);
  bindStatistics(m);
}
