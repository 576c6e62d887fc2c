// The launches that transform the rows of a matrix. kernels-dsl/fft/fft.kdsl
// explains the terms.

#ifndef KDSL_ALGORITHMS_FFT_TRANSFORMS_H
#define KDSL_ALGORITHMS_FFT_TRANSFORMS_H

#include "FftTiling.h"
#include "kdsl/Plan/Internal/Planning.h"

namespace kdsl::planning {

/// The source or the sink of a transform, with the coordinates (row, position).
struct FftEnd {
  static FftEnd reading(const Input &input, const Coordinates &coordinates) {
    return {input.reader(coordinates), runsAcross(input, coordinates)};
  }
  static FftEnd writing(const Output &output, const Coordinates &coordinates,
                        const Type &type) {
    return {output.writer(coordinates, type), runsAcross(output, coordinates)};
  }
  /// Wraps it in a factory's function, whose argument is (this one's, `more`).
  FftEnd wrapped(const Symbol &factory, const Operand &more,
                 const auto &...constants) const {
    return {{factory(accessor.function, constants...),
             Operand::tuple({accessor.argument, more})},
            isInterleaved};
  }

  Accessor accessor;
  /// Whether neighbouring rows lie closer in memory than a row's elements.
  bool isInterleaved = false;
};

/// One launch: sub-FFTs of `length` over rows of `rowLength`.
struct FftPass {
  FftEnd source, sink;
  int64_t rowLength, length, span;
  Operand scales;
  /// As in `make_pass` of fft.kdsl.
  const char *finish = "";
  std::vector<Operand> tables = {};
};

/// Transforms of `rows` rows.
struct Transforms {
  /// The results are multiplied by `scale`.
  void add(const FftEnd &source, const FftEnd &sink, int64_t length,
           bool inverse, double scale) const;
  /// Transforms `length` pairs of real numbers, and stores the `length + 1`
  /// bins of the real sequence.
  void addReal(const FftEnd &source, const FftEnd &sink, int64_t length) const;

  PlanBuilder &builder;
  Type type;
  int64_t rows;

private:
  FftTiler tilerFor(const FftEnd &source, const FftEnd &sink,
                    int64_t length) const {
    return {builder, type, length, {source.isInterleaved, sink.isInterleaved}};
  }
  AnyArray temporary(int64_t length, bool isInterleaved) const;
  void addPass(const FftTiler &tiler, const FftPass &pass) const;
  void addCpuPass(const FftPass &pass) const;
  void addBluestein(const FftEnd &source, const FftEnd &sink, int64_t length,
                    bool inverse, double scale) const;
};

} // namespace kdsl::planning

#endif // KDSL_ALGORITHMS_FFT_TRANSFORMS_H
