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

/// Runs torch_peers.py, which ends when its input does.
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
                script = sourceOf("torch_peers.py"),
                kernels = sourceOf("triton_kernels.py");
    char *arguments[] = {python.data(), flag.data(),    script.data(),
                         device.data(), kernels.data(), nullptr};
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

static Contender inPyTorch(const Job &job, std::string work,
                           const std::vector<int64_t> &arguments) {
  // One serves all benchmarks, since PyTorch takes seconds to start.
  static const Child child(job.device().info().id);
  static int prepared = 0;
  child.requirePyTorch();
  for (int64_t argument : arguments)
    work += " " + std::to_string(argument);
  int number = prepared++;
  child.tell("prepare", number, work);
  if (std::string answer = child.readLine(); answer != "ready")
    throw Error(Error::Kind::NoDevice, answer);

  Contender contender = contenderFor(job, [number, output = job.output] {
    std::vector<std::byte> bytes(output.buffer().size());
    child.tell("result", number);
    child.read(bytes);
    output.writeBytes(bytes);
  });
  contender.time = Stopwatch([number](int repeats, double lead) {
    child.tell("time", number, repeats, lead);
    Stopwatch::Times times = {};
    std::istringstream(child.readLine()) >> times.device >> times.host;
    return times;
  });
  return contender;
}

std::vector<Contest::Entry> bench::torchPeer(std::string name, const Job &job,
                                             std::string work,
                                             std::vector<int64_t> arguments) {
  if (!isCuda(job.device()))
    return {};
  return {{std::move(name),
           [job, work = std::move(work), arguments = std::move(arguments)] {
             return inPyTorch(job, work, arguments);
           }}};
}
