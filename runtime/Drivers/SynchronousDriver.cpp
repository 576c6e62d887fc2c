#include "kdsl/Runtime/Drivers/Driver.h"

#include "kdsl/Runtime/Support/Failure.h"

#include <chrono>
#include <cstdlib>

using namespace kdsl::rt;

using Clock = std::chrono::steady_clock;

static Clock::time_point *timeOf(EventHandle event) {
  return reinterpret_cast<Clock::time_point *>(event);
}

void *SynchronousDriver::allocatePinned(size_t bytes) {
  void *memory = std::malloc(bytes);
  if (!memory)
    fail(Error::Kind::OutOfMemory, "cannot allocate ", bytes,
         " bytes on the host");
  return memory;
}

void SynchronousDriver::releasePinned(void *memory) noexcept {
  std::free(memory);
}

EventHandle SynchronousDriver::createEvent(bool) {
  return reinterpret_cast<EventHandle>(new Clock::time_point);
}

void SynchronousDriver::destroyEvent(EventHandle event) noexcept {
  delete timeOf(event);
}

void SynchronousDriver::recordEvent(EventHandle event, StreamHandle) {
  *timeOf(event) = Clock::now();
}

double SynchronousDriver::elapsedMilliseconds(EventHandle start,
                                              EventHandle stop) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  return Milliseconds(*timeOf(stop) - *timeOf(start)).count();
}
