#include "RunOrder.h"

#include "kdsl/Runtime/Internal/State.h"

using namespace kdsl;

void planning::RunOrder::add(const Stream &stream,
                             const std::function<void()> &queueSteps) {
  const rt::StreamState &own = rt::Access::stateOf(stream);
  std::scoped_lock lock(mutex);
  if (latestStream && &rt::Access::stateOf(*latestStream) != &own)
    latestEnd = latestStream->record();
  if (latestEnd)
    stream.after(*latestEnd);
  latestEnd.reset();
  latestStream = stream;
  if (!own.isWrapped)
    return queueSteps();

  auto recordEnd = [&] {
    latestStream.reset();
    latestEnd = stream.record();
  };
  try {
    queueSteps();
  } catch (const Error &) {
    recordEnd();
    throw;
  }
  recordEnd();
}
