// `kdsl selftest`: runs the cases, and writes the report.

#include "SelfTest.h"

#include "../Commands.h"

#include <chrono>
#include <fstream>
#include <sys/utsname.h>

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;

int64_t selftest::bySpeed(const Device &device, int64_t onHost, int64_t onGpu) {
  return device.info().driver.empty() ? onHost : onGpu;
}

static std::string padded(std::string text, size_t width) {
  text.resize(std::max(text.size() + 1, width), ' ');
  return text;
}

static std::string describeSystem() {
  utsname system = {};
  uname(&system);
  std::string text =
      std::string(system.sysname) + " " + system.release + " " + system.machine;
  // Only AMD's own build of the kernel's driver has a version.
  if (std::string version;
      std::ifstream("/sys/module/amdgpu/version") >> version)
    text += ", amdgpu " + version;
  return text;
}

/// The variables that change which code runs, or where. The report is to be
/// published, so it shows no others.
static std::string describeSettings() {
  std::string text;
  for (std::string name :
       {"KDSL_SKIP_WORKAROUNDS", "KDSL_SPECIALIZE", "KDSL_OCML",
        "KDSL_LIBDEVICE", "KDSL_CPU_PROCESSOR", "HSA_OVERRIDE_GFX_VERSION",
        "HSA_XNACK", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
        "CUDA_VISIBLE_DEVICES"})
    if (const char *value = std::getenv(name.c_str()))
      text += (text.empty() ? "" : " ") + name + "=" + value;
  return text;
}

static void printHeading(const DeviceInfo &info) {
  auto line = [](const char *label, const std::string &text) {
    if (!text.empty())
      printOutput(padded(label, 10) + text + "\n");
  };
  line("kdsl", std::string(version()));
  line("device", info.id + ", " + info.name);
  line("chip",
       info.target + ", " + std::to_string(info.computeUnits) +
           (info.computeUnits == 1 ? " compute unit, " : " compute units, ") +
           std::to_string(info.memoryBytes >> 20) + " MiB");
  line("driver", info.driver.empty() ? "kdsl's own" : info.driver);
  line("system", describeSystem());
  line("settings", describeSettings());
}

/// As on NVIDIA without the CUDA toolkit, which is no wrong result.
static bool lacksMathLibrary(const Error &error) {
  return std::ranges::any_of(error.diagnostics(), [](const Diagnostic &found) {
    return found.id == "missing-device-library";
  });
}

namespace {
struct Tally {
  void run(const Case &test, const Device &device);

  int passed = 0, failed = 0, skipped = 0;
};
} // namespace

void Tally::run(const Case &test, const Device &device) {
  // The title comes first, so that a hang or an abort shows where it was.
  printOutput(padded("  " + test.title, 64));
  auto end = [](int &count, const char *verdict, const std::string &reason) {
    ++count;
    std::string text = verdict;
    for (char c : reason.empty() ? "" : "\n" + reason)
      text += c == '\n' ? "\n      " : std::string(1, c);
    printOutput(text + "\n");
  };
  try {
    test.run(device);
    device.wait();
  } catch (const Difference &difference) {
    return end(failed, "FAILED", difference.what());
  } catch (const Error &error) {
    return lacksMathLibrary(error)
               ? end(skipped, "skipped", error.diagnostics().front().message)
               : end(failed, "FAILED", error.what());
  }
  end(passed, "ok", "");
}

bool tool::selfTest(const Options &options) {
  Device device = fromCommandLine([&] { return Device::open(options.device); });
  // What is tested is this compiler, not what an earlier run has left.
  setDiskCacheOptions({});
  printHeading(device.info());

  const std::pair<std::string, Cases> sections[] = {
      {"language", languageCases()}, {"arithmetic", arithmeticCases()},
      {"waves", waveCases()},        {"atomics", atomicCases()},
      {"ordering", orderingCases()}, {"workarounds", workaroundCases()},
      {"library", libraryCases()}};
  using namespace std::chrono;
  auto start = steady_clock::now();
  Tally tally;
  for (const auto &[name, cases] : sections) {
    printOutput("\n" + name + "\n");
    for (const Case &test : cases)
      tally.run(test, device);
  }
  auto took = ceil<seconds>(steady_clock::now() - start);
  printOutput("\n" + std::to_string(tally.passed) + " passed, " +
              std::to_string(tally.failed) + " failed, " +
              std::to_string(tally.skipped) + " skipped, in " +
              std::to_string(took.count()) + " s\n");
  return tally.failed == 0;
}
