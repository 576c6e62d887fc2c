// A stand-in for libamdhip64, whose GPUs are emulators.
//
// It is compiled against HIP's own header, and is stricter than HIP: work stays
// queued until something waits for that very work, every handle belongs to one
// device that must be current, and a misuse aborts with a message. So does any
// call after its static destructors, and before version 7 a kernel's stray
// access.
//
//   HIP_STAND_IN_DEVICES   architecture names, with commas between them
//   HIP_STAND_IN_VERSION   what hipRuntimeGetVersion gives

#ifndef KDSL_TEST_RUNTIME_DRIVERS_HIP_STANDIN_H
#define KDSL_TEST_RUNTIME_DRIVERS_HIP_STANDIN_H

extern "C" {

/// How many allocations, streams, events and modules exist.
[[gnu::visibility("default")]] int standInCountObjects();

/// The stream that the latest work was queued on.
[[gnu::visibility("default")]] void *standInLatestStream();

/// How often the calling thread has called `function`.
[[gnu::visibility("default")]] int standInCountCalls(const char *function);

/// Makes the next call of `function` give `error` and do nothing.
[[gnu::visibility("default")]] void standInFailOnce(const char *function,
                                                    int error);
}

#endif // KDSL_TEST_RUNTIME_DRIVERS_HIP_STANDIN_H
