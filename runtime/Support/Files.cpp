#include "kdsl/Runtime/Support/Files.h"

#include "ReadFile.h"
#include "kdsl/Runtime/Support/Failure.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>

using namespace kdsl;
namespace fs = std::filesystem;

using Parts = std::initializer_list<std::span<const std::byte>>;

static std::error_code store(const fs::path &path, const char *mode,
                             Parts contents) {
  std::FILE *file = std::fopen(path.c_str(), mode);
  if (!file)
    return {errno, std::generic_category()};
  bool written = std::ranges::all_of(contents, [&](auto part) {
    return part.empty() || std::fwrite(part.data(), part.size(), 1, file) == 1;
  });
  int error = written ? 0 : errno;
  if (std::fclose(file) && !error)
    error = errno;
  return {error, std::generic_category()};
}

static std::error_code replace(const fs::path &path, Parts contents) {
  std::error_code error, ignored;
  // A symbolic link stays, and what it points to is replaced.
  fs::path target = fs::weakly_canonical(path, error);
  // That call stops at a link to a file that does not exist yet.
  while (!error && fs::is_symlink(target, ignored))
    target = fs::weakly_canonical(
        target.parent_path() / fs::read_symlink(target, ignored), error);
  if (error)
    return error;
  fs::path temporary =
      target.parent_path() / rt::concat(".kdsl-", std::random_device()());
  error = store(temporary, "wbxe", contents);
  if (fs::file_status old = fs::status(target, ignored); fs::exists(old))
    fs::permissions(temporary, old.permissions(), ignored);
  if (!error)
    fs::rename(temporary, target, error);
  if (error)
    fs::remove(temporary, ignored);
  return error;
}

void kdsl::writeFile(const fs::path &path,
                     std::span<const std::byte> contents) {
  writeFileParts(path, {contents});
}

void kdsl::writeFileParts(const fs::path &path, Parts contents) {
  std::error_code error;
  // These name what the process has open already, such as a log.
  bool isOpen = path == "/dev/stdout" || path == "/dev/stderr" ||
                path.parent_path() == "/dev/fd";
  error = isOpen || fs::is_other(path, error) ? store(path, "abe", contents)
                                              : replace(path, contents);
  if (error)
    rt::fail(Error::Kind::File, "cannot write '", path.string(),
             "': ", error.message());
}

std::vector<std::byte> rt::readFile(const fs::path &path,
                                    std::string_view magic) {
  std::unique_ptr<std::FILE, int (*)(std::FILE *)> file(
      std::fopen(path.c_str(), "rbe"), std::fclose);
  std::vector<std::byte> contents;
  std::array<std::byte, 1 << 16> chunk;
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get());
    contents.insert(contents.end(), chunk.begin(), chunk.begin() + size);
    if (contents.size() >= magic.size() &&
        std::memcmp(contents.data(), magic.data(), magic.size()) != 0)
      break;
    // Growing by steps would hold two copies for a moment.
    if (std::error_code unknown; contents.size() == chunk.size())
      if (uintmax_t total = fs::file_size(path, unknown); !unknown)
        contents.reserve(total);
  }
  if (!file || std::ferror(file.get()))
    fail(Error::Kind::File, std::generic_category().message(errno));
  return contents;
}
