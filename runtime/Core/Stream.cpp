#include "kdsl/Runtime/Core/Internal/State.h"
#include "kdsl/Runtime/Support/Failure.h"

using namespace kdsl;
using namespace kdsl::rt;

static void requireSameDevice(const char *what, const DeviceState &actual,
                              const DeviceState &expected) {
  if (&actual != &expected)
    refuse("the ", what, " belongs to ", actual.info.id, ", not to ",
           expected.info.id);
}

const StreamState &DeviceState::resolve(const OptionalStream &stream) const {
  if (!stream)
    return defaultStream;
  const StreamState &state = Access::stateOf(*stream);
  requireSameDevice("stream", state.device, *this);
  return state;
}

void DeviceState::waitFor(const StreamState &stream) {
  assertions.surface(stream.id, [&] { driver->waitForStream(stream.handle); });
}

Stream::Stream(const Device &device) {
  DeviceState &owner = Access::stateOf(device);
  state = {owner.shared_from_this(), &owner.defaultStream};
}

Device Stream::device() const { return handleTo(state->device); }

bool Stream::isWrapped() const { return state->isWrapped; }

void Stream::wait() const { state->device.waitFor(*state); }

Event Stream::record() const {
  Driver &driver = *state->device.driver;
  auto event =
      own<EventState>({state->device, driver.createEvent(/*isTimed=*/true)},
                      [](const auto &event) {
                        event.device.driver->destroyEvent(event.handle);
                      });
  driver.recordEvent(event->handle, state->handle);
  return Access::make<Event>(std::move(event));
}

void Stream::after(const Event &event) const {
  const EventState &point = Access::stateOf(event);
  requireSameDevice("event", point.device, state->device);
  state->device.driver->orderAfterEvent(state->handle, point.handle);
}

void Event::wait() const {
  DeviceState &device = state->device;
  device.assertions.surface(
      noStream, [&] { device.driver->waitForEvent(state->handle); });
}

bool Event::query() const {
  if (!state->device.driver->hasHappened(state->handle))
    return false;
  state->device.assertions.surface(noStream, [] {});
  return true;
}

double Event::millisecondsSince(const Event &start) const {
  requireSameDevice("event", start.state->device, state->device);
  start.wait();
  wait();
  return state->device.driver->elapsedMilliseconds(start.state->handle,
                                                   state->handle);
}
