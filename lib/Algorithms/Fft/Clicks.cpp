#include "kdsl/Algorithms/Fft/Clicks.h"

#include "Roots.h"
#include "kdsl/Algorithms/Fft/Fft.h"
#include "kdsl/Algorithms/Primitives/Reduce.h"
#include "kdsl/Algorithms/Primitives/Transpose.h"
#include "kdsl/Plan/Internal/Call.h"
#include "kdsl/Plan/Internal/Planning.h"

using namespace kdsl;
using namespace kdsl::planning;

static void checkAmplitudes(const AnyArray &alpha, const AnyArray &beta) {
  const Type &type = alpha.element();
  if (alpha.rank() != 2 || !type.isScalar() || !isComplex(type.scalar()) ||
      beta.element() != type)
    rt::refuse("alpha and beta must be matrices of one complex type, not ",
               alpha.type().str(), " and ", beta.type().str());
  requireShape("beta", beta.shape(), alpha.shape());
}

// A polynomial's values at the roots of unity are the Fourier transform of its
// coefficients: see kernels-dsl/fft/clicks.kdsl.
void kdsl::planClicks(PlanBuilder &builder, const AnyArray &alpha,
                      const AnyArray &beta, const Output &output) {
  checkAmplitudes(alpha, beta);
  const Type &type = alpha.element();
  int64_t samples = alpha.shape()[0], count = alpha.shape()[1] + 1;
  requireShape("the distribution", output.shape(), count);

  AnyArray noClicks = builder.temporary(type, alpha.shape());
  planCopy(builder,
           Input::zip({alpha, beta})
               .then({Symbol::library("fft.clicks", "no_click")}),
           noClicks);

  AnyArray roots = tabulatePowers(builder.device(), type, count, 1, count);
  AnyArray means = builder.temporary(type, count);
  planReduce(
      builder,
      Input(roots.broadcastTo({samples, count}))
          .then({Symbol::library("fft.clicks", "evaluate_polynomial"),
                 {Extra::index(), Extra::whole(noClicks)}}),
      Output(means).after({Symbol::library("transforms", "divide"), {samples}}),
      Operation::sum(), 0);

  planFft(builder, means, output.after(Transform::real()), {.inverse = true});
}

AnyArray kdsl::clicks(const AnyArray &alpha, const AnyArray &beta,
                      const OptionalStream &stream) {
  auto addSteps = [](CallBuilder &builder, const AnyArray &alpha,
                     const AnyArray &beta) {
    checkAmplitudes(alpha, beta);
    planClicks(
        builder, alpha, beta,
        builder.result(partOf(alpha.element().scalar()), alpha.shape()[1] + 1));
  };
  return callForResult(stream, addSteps, alpha, beta);
}
