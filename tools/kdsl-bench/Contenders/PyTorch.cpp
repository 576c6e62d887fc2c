// PyTorch, in a child process that makes the same input and works on command.

#include "Data.h"
#include "Stopwatch.h"
#include "Vendor.h"

#include <cstdio>
#include <cstring>
#include <spawn.h>
#include <sstream>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace kdsl;
using namespace kdsl::bench;

namespace {

/// Runs torch_sums.py, which ends when its input does.
class Child {
public:
  explicit Child(std::string device) {
    // Unlike a pipe, a socket can be written without the risk of a signal.
    std::array<int, 2> ends = {};
    checkStatus(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
                "socketpair");
    answers = fdopen(ends[0], "r");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int standard : {STDIN_FILENO, STDOUT_FILENO})
      posix_spawn_file_actions_adddup2(&actions, ends[1], standard);
    std::string python = "python3", flag = "-c",
                script = sourceOf("torch_sums.py");
    char *arguments[] = {python.data(), flag.data(), script.data(),
                         device.data(), nullptr};
    int error = posix_spawnp(&process, python.c_str(), &actions, nullptr,
                             arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    greeting = error ? python + ": " + std::strerror(error) : readLine();
  }

  Child(const Child &) = delete;

  ~Child() {
    std::fclose(answers);
    if (process)
      waitpid(process, nullptr, 0);
  }

  void requirePyTorch() const {
    if (greeting != "ready")
      throw Error(Error::Kind::NoDevice, greeting);
  }

  void tell(const auto &...words) const {
    std::ostringstream line;
    ((line << words << ' '), ...);
    line << '\n';
    send(fileno(answers), line.view().data(), line.view().size(), MSG_NOSIGNAL);
  }

  void read(std::span<std::byte> bytes) const {
    if (std::fread(bytes.data(), 1, bytes.size(), answers) != bytes.size())
      throw Error(Error::Kind::Device, "Python ended early");
  }

  std::string readLine() const {
    std::string line;
    for (std::byte next; read({&next, 1}), char(next) != '\n';)
      line += char(next);
    return line;
  }

private:
  std::FILE *answers;
  pid_t process = 0;
  std::string greeting;
};

} // namespace

Contender bench::torchSums(const Job &job, const Shape &shape, int axis,
                           uint64_t seed) {
  // One serves all benchmarks, since PyTorch takes seconds to start.
  static const Child child(job.device().info().id);
  child.requirePyTorch();
  child.tell("prepare", shape[0], shape[1], axis, seed);
  child.readLine();

  Contender contender = contenderFor(job, [sums = job.output] {
    std::vector<std::byte> bytes(sums.buffer().size());
    child.tell("result");
    child.read(bytes);
    sums.writeBytes(bytes);
  });
  contender.time = Stopwatch([](int repeats, double lead) {
    child.tell("time", repeats, lead);
    Stopwatch::Times times = {};
    std::istringstream(child.readLine()) >> times.device >> times.host;
    return times;
  });
  return contender;
}
