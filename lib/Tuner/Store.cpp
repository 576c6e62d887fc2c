// Shares the tuning file among threads and processes. Writers take turns, and
// replace the file whole, so readers need no lock.

#include "TuningFile.h"
#include "kdsl/Runtime/Support/Failure.h"
#include "kdsl/Runtime/Support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"

#include <atomic>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace kdsl;
using tuner::TuningFile;
namespace fs = std::filesystem;

static int64_t sizeClassOf(int64_t size) {
  int bits = std::bit_width(uint64_t(std::max<int64_t>(size, 1))) - 1;
  return int64_t(1) << (bits & ~1);
}

TuningSubject::TuningSubject(std::string name, std::string types, int64_t size)
    : name(std::move(name)), types(std::move(types)),
      sizeClass(sizeClassOf(size)) {}

fs::path kdsl::tuningFile() {
  if (const char *file = std::getenv("KDSL_TUNING_FILE"))
    return file;
  if (const char *data = std::getenv("XDG_DATA_HOME"); data && *data == '/')
    return fs::path(data) / "kdsl/tuning.json";
  if (const char *home = std::getenv("HOME"); home && *home)
    return fs::path(home) / ".local/share/kdsl/tuning.json";
  return {};
}

namespace {
/// The file as it was last read. Every plan asks, so asking must be cheap.
struct LastRead {
  std::mutex mutex;
  std::tuple<fs::path, ino_t, off_t, time_t, long> stamp;
  /// The file, or why it was refused. Absent if it has to be read.
  std::optional<std::variant<TuningFile, Error>> contents;
  std::atomic<uint64_t> epoch = 0;
};
} // namespace

static LastRead &lastRead() {
  // Never destroyed, since the host's own static objects may still plan.
  static auto *last = new LastRead;
  return *last;
}

uint64_t detail::tuningEpoch() { return lastRead().epoch; }

Choices kdsl::storedTuning(const Device &device, const TuningSubject &subject) {
  fs::path path = tuningFile();
  if (path.empty())
    return {};
  struct stat status = {};
  stat(path.c_str(), &status);
  std::tuple stamp(path, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                   status.st_ctim.tv_nsec);

  LastRead &last = lastRead();
  std::scoped_lock lock(last.mutex);
  if (!last.contents || last.stamp != stamp) {
    try {
      last.contents = TuningFile(path);
    } catch (const Error &error) {
      last.contents = error;
    }
    last.stamp = stamp;
    ++last.epoch;
  }
  if (const auto *error = std::get_if<Error>(&*last.contents))
    throw Error(*error);
  return std::get<TuningFile>(*last.contents).find(device.info(), subject);
}

/// A descriptor that holds the writers' lock until it is closed. The lock is on
/// a file of its own, since the tuning file gets replaced.
static int lockForWriting(const fs::path &path) {
  auto require = [&](std::error_code error) {
    if (error)
      rt::fail(Error::Kind::File, "cannot write the tuning file '",
               path.string(), "': ", error.message());
  };
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  require(error);
  target = fs::weakly_canonical(target, error);
  require(error);
  fs::create_directories(target.parent_path(), error);
  require(error);
  int lock =
      open((target += ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock < 0 || llvm::sys::RetryAfterSignal(-1, flock, lock, LOCK_EX) < 0) {
    error = llvm::errnoAsErrorCode();
    close(lock);
  }
  require(error);
  return lock;
}

void kdsl::storeTuning(const Device &device,
                       const std::map<TuningSubject, Choices> &values) {
  fs::path path = tuningFile();
  if (path.empty())
    return;
  // Parse first, so that an invalid file throws before a lock file is made.
  TuningFile file(path);
  llvm::scope_exit unlock([lock = lockForWriting(path)] { close(lock); });
  if (values.empty())
    return;
  file = TuningFile(path);
  for (const auto &[subject, choices] : values)
    file.set(device.info(), subject, choices);
  std::string text = file.text();
  writeFile(path, std::as_bytes(std::span(text)));
  // Two writes within one tick of the file system's clock may look alike.
  std::scoped_lock lock(lastRead().mutex);
  lastRead().contents.reset();
  ++lastRead().epoch;
}
