#include "Process.h"

#include <chrono>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace kdsl;
using namespace kdsl::bench;
namespace fs = std::filesystem;

static double toMilliseconds(timeval time) {
  return 1e3 * double(time.tv_sec) + 1e-3 * double(time.tv_usec);
}

Cost bench::run(Command command) {
  std::vector<char *> arguments;
  for (std::string &word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  if (int error = posix_spawn(&child, arguments[0], nullptr, nullptr,
                              arguments.data(), environ))
    throw std::system_error(error, std::generic_category(), command[0]);
  int status = 0;
  rusage usage = {};
  if (wait4(child, &status, 0, &usage) != child || status != 0)
    throw std::runtime_error(command[0] + " failed");
  std::chrono::duration<double, std::milli> wall =
      std::chrono::steady_clock::now() - start;
  return {wall.count(),
          toMilliseconds(usage.ru_utime) + toMilliseconds(usage.ru_stime),
          double(usage.ru_maxrss) * 1024 / 1e6};
}

const fs::path &bench::scratchFolder() {
  struct Folder {
    Folder() {
      std::string name = fs::temp_directory_path() / "kdsl-bench-XXXXXX";
      if (!mkdtemp(name.data()))
        throw std::system_error(errno, std::generic_category(), name);
      path = name;
    }
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
    fs::path path;
  };
  static const Folder folder;
  return folder.path;
}

fs::path bench::outputFile() { return scratchFolder() / "kernel.o"; }

fs::path bench::exampleFile(const std::string &name) {
  return fs::path(KDSL_EXAMPLES) / (name + ".kdsl");
}

Command bench::kdslCommand(const fs::path &source, const std::string &target) {
  return {KDSL_TOOL, "compile", source, "--target", target, "-o", outputFile()};
}

Command bench::clangCommand(const std::string &example,
                            const std::string &target) {
  return {KDSL_CLANG,
          "-xhip",
          "-O3",
          "--offload-arch=" + target,
          "-mcode-object-version=5",
          "-nogpuinc",
          "-nogpulib",
          "--cuda-device-only",
          "--no-gpu-bundle-output",
          fs::path(KDSL_TWINS) / (example + ".hip"),
          "-o",
          outputFile()};
}
