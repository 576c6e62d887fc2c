#include "kdsl/Runtime/Core/Internal/AssertionTable.h"

#include "kdsl/Runtime/Core/Internal/Reporter.h"

#include <algorithm>
#include <cstdio>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

static constexpr size_t wordBytes = sizeof(uint64_t);

AssertionTable::~AssertionTable() {
  finish();
  if (table)
    driver.release(table);
  if (reader)
    driver.destroyStream(reader);
}

DeviceAddress AssertionTable::bufferFor(const void *owner,
                                        std::span<const ReportSite> sites,
                                        unsigned rank) {
  for (const ReportSite &site : sites)
    if (!site.isAssertion ||
        report::FailedValues + site.values.size() > wordsPerKernel)
      return 0;
  std::scoped_lock lock(mutex);
  if (!table) {
    constexpr size_t bytes = maxKernels * wordsPerKernel * wordBytes;
    if (!reader)
      reader = driver.createStream(/*followsDefault=*/false);
    table = driver.allocate(bytes);
    driver.fill(table, 0, bytes, reader);
    driver.waitForStream(reader);
  }
  auto entry = std::ranges::find(entries, owner, &Entry::owner);
  if (entry == entries.end())
    entry = std::ranges::find(entries, nullptr, &Entry::owner);
  if (entry == entries.end()) {
    if (entries.size() == maxKernels)
      return 0;
    entry = entries.emplace(entry);
  }
  *entry = {owner, sites, rank};
  return table + (entry - entries.begin()) * wordsPerKernel * wordBytes;
}

void AssertionTable::noteLaunches(StreamId stream) {
  std::scoped_lock lock(mutex);
  busyStream =
      launches == settled || busyStream == stream ? stream : allStreams;
  ++launches;
}

std::vector<uint64_t> AssertionTable::read() {
  std::vector<uint64_t> words(entries.size() * wordsPerKernel);
  driver.read(words.data(), table, words.size() * wordBytes, reader);
  driver.waitForStream(reader);
  return words;
}

void AssertionTable::collect() {
  std::vector<uint64_t> words = read();
  std::vector<size_t> failed;
  for (size_t i = 0; i < entries.size(); ++i)
    if (entries[i].owner && words[i * wordsPerKernel + report::Failures])
      failed.push_back(i);
  if (failed.empty())
    return;
  // The item that failed may still be writing its message.
  driver.waitForDevice();
  words = read();
  for (size_t i : failed) {
    driver.fill(table + i * wordsPerKernel * wordBytes, 0,
                wordsPerKernel * wordBytes, reader);
    auto own = words.begin() + i * wordsPerKernel;
    Error error = describeAssertion(
        entries[i].sites, {own, own + wordsPerKernel}, entries[i].rank);
    failures.push_back(error.diagnostics().front());
    hasFailures = true;
  }
  driver.waitForStream(reader);
}

void AssertionTable::check(StreamId stream, uint64_t covered) {
  std::scoped_lock lock(mutex);
  if (launches != settled)
    collect();
  if (stream == allStreams || stream == busyStream)
    settled = std::max(settled.load(), covered);
  if (hasFailures.exchange(false))
    throw Error(Error::Kind::Assertion, std::exchange(failures, {}));
}

void AssertionTable::forget(const void *owner) noexcept {
  std::scoped_lock lock(mutex);
  auto entry = std::ranges::find(entries, owner, &Entry::owner);
  if (entry == entries.end())
    return;
  try {
    driver.waitForDevice();
    collect();
  } catch (const Error &) { // NOLINT(bugprone-empty-catch)
    // A fault ends all work, and the device's next call reports it again.
  }
  *entry = {};
}

void AssertionTable::finish() noexcept {
  try {
    if (launches != settled || hasFailures)
      surface(allStreams, [&] { driver.waitForDevice(); });
  } catch (const Error &error) {
    if (error.kind() == Error::Kind::Assertion)
      std::fprintf(stderr,
                   "kdsl: a plan failed, and nothing waited for it\n%s\n",
                   error.what());
  }
}
