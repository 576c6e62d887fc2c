#include "kdsl/Runtime/Core/Internal/Reporter.h"

#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <cstdio>
#include <system_error>
#include <utility>

using namespace kdsl;
using namespace kdsl::rt;

using Words = std::vector<uint64_t>;
static constexpr size_t wordBytes = sizeof(uint64_t);

namespace {

/// Where the parts of one launch's buffer start, in words.
struct BufferLayout {
  BufferLayout(std::span<const ReportSite> sites, size_t printBytes) {
    size_t longestPrint = 0;
    for (const ReportSite &site : sites) {
      if (site.isAssertion)
        prints = std::max(prints, report::FailedValues + site.values.size());
      else
        longestPrint = std::max(longestPrint, 1 + site.values.size());
    }
    limit = prints + (longestPrint ? printBytes / wordBytes : 0);
    end = limit + longestPrint;
  }

  size_t prints = report::FailedValues, limit, end;
};

} // namespace

/// A kernel that stores out of bounds may have hit the buffer.
[[noreturn]] static void failDamaged() {
  fail(Error::Kind::Device,
       "the kernel overwrote the buffer for its print and assert");
}

/// The site that `words[at]` names, whose values must fit from `values` on.
static const ReportSite &siteAt(std::span<const ReportSite> sites,
                                const Words &words, size_t at, size_t values) {
  if (words[at] >= sites.size() ||
      values + sites[words[at]].values.size() > words.size())
    failDamaged();
  return sites[words[at]];
}

static std::string printedText(std::span<const ReportSite> sites,
                               const Words &words, const BufferLayout &layout) {
  std::string text;
  for (size_t at = layout.prints; at < std::min(layout.limit, words.size());) {
    const ReportSite &site = siteAt(sites, words, at, at + 1);
    text += site.text(std::span(words).subspan(at + 1));
    at += 1 + site.values.size();
  }
  if (uint64_t dropped = words[report::Dropped])
    text += concat(text.empty() || text.ends_with('\n') ? "" : "\n",
                   "kdsl: the print buffer of ",
                   (layout.limit - layout.prints) * wordBytes,
                   " bytes is full; ", dropped,
                   dropped == 1 ? " print was" : " prints were", " dropped\n");
  return text;
}

static void deliver(const std::string &text, const PrintOptions &options) {
  if (text.empty())
    return;
  if (options.sink)
    return options.sink(text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() ||
      std::fflush(stdout))
    fail(Error::Kind::File, "cannot write what the kernel prints: ",
         std::generic_category().message(errno));
}

static std::string idText(const uint64_t *id, unsigned rank) {
  std::string text = concat(id[0]);
  for (unsigned d = 1; d < rank; ++d)
    text += concat(", ", id[d]);
  return rank == 1 ? text : "(" + text + ")";
}

Error rt::describeAssertion(std::span<const ReportSite> sites,
                            const Words &words, unsigned rank) {
  const ReportSite &site =
      siteAt(sites, words, report::FailedSite, report::FailedValues);
  Diagnostic diagnostic = site.place;
  diagnostic.severity = Severity::Error;
  diagnostic.id = "assertion-failed";
  diagnostic.message = concat(
      "assertion failed in item ", idText(&words[report::FailedItem], rank),
      " of group ", idText(&words[report::FailedGroup], rank));
  if (!site.format.empty())
    diagnostic.message +=
        ": " + site.text(std::span(words).subspan(report::FailedValues));
  if (uint64_t failures = words[report::Failures]; failures > 1)
    diagnostic.notes.push_back(
        {Severity::Note, concat(failures, " items failed an assertion")});
  return {Error::Kind::Assertion, std::vector{diagnostic}};
}

Error rt::describeFault(const IndexFault &fault,
                        std::span<const ReportSite> sites, unsigned rank) {
  if (fault.isDeadlock) {
    Diagnostic diagnostic = sites[fault.site].place;
    diagnostic.severity = Severity::Error;
    diagnostic.id = "deadlock";
    diagnostic.message =
        concat("deadlock: item ", idText(fault.item.data(), rank), " of group ",
               idText(fault.group.data(), rank), " ", sites[fault.site].format);
    return {Error::Kind::Device, std::vector{diagnostic}};
  }
  Words words(report::FailedValues);
  words[report::FailedSite] = fault.site;
  std::ranges::copy(fault.item, &words[report::FailedItem]);
  std::ranges::copy(fault.group, &words[report::FailedGroup]);
  words.insert(words.end(), {uint64_t(fault.index), uint64_t(fault.extent)});
  return describeAssertion(sites, words, rank);
}

/// As much of the buffer as the kernel has filled.
static Words readBuffer(Driver &driver, DeviceAddress buffer,
                        const BufferLayout &layout, StreamHandle stream) {
  Words words(layout.prints);
  auto read = [&] {
    driver.read(words.data(), buffer, words.size() * wordBytes, stream);
    driver.waitForStream(stream);
  };
  read();
  if (words[report::Cursor] > layout.prints) {
    words.resize(std::min<uint64_t>(words[report::Cursor], layout.end));
    read();
  }
  return words;
}

void Reporter::run(std::span<const ReportSite> sites, StreamHandle stream,
                   unsigned rank,
                   const std::function<void(DeviceAddress)> &launch) {
  std::unique_lock lock(mutex);
  PrintOptions options = currentOptions;
  lock.unlock();
  BufferLayout layout(sites, options.bufferBytes);

  Allocation buffer = borrow(layout.end);
  auto release = [this](Allocation *buffer) { giveBack(*buffer); };
  std::unique_ptr<Allocation, decltype(release)> loan(&buffer, release);
  std::array<uint64_t, report::FailedSite> header = {};
  header[report::Limit] = layout.limit;
  header[report::Cursor] = layout.prints;
  driver.write(buffer.address, header.data(), sizeof(header), stream);

  // What a kernel reported before it faulted is the best clue to the fault.
  // The emulator can still be read then; on a GPU, reading fails as well.
  std::exception_ptr fault;
  try {
    launch(buffer.address);
  } catch (const Error &) {
    fault = std::current_exception();
  }
  Words words = readBuffer(driver, buffer.address, layout, stream);
  deliver(printedText(sites, words, layout), options);
  if (words[report::Failures])
    throw describeAssertion(sites, words, rank);
  if (fault)
    std::rethrow_exception(fault);
}

void Reporter::setOptions(PrintOptions options) {
  if (uint64_t limit = driver.info().memoryBytes; options.bufferBytes > limit)
    refuse("a print buffer cannot have ", options.bufferBytes,
           " bytes: ", driver.info().id, " has ", limit);
  std::scoped_lock lock(mutex);
  currentOptions = std::move(options);
}

Reporter::Allocation Reporter::borrow(size_t words) {
  if (std::scoped_lock lock(mutex); spare.words >= words)
    return std::exchange(spare, {});
  return {driver.allocate(words * wordBytes), words};
}

void Reporter::giveBack(Allocation buffer) noexcept {
  if (std::scoped_lock lock(mutex); buffer.words > spare.words)
    std::swap(buffer, spare);
  if (buffer.address)
    driver.release(buffer.address);
}

Reporter::~Reporter() {
  if (spare.address)
    driver.release(spare.address);
}
