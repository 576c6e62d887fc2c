#include "Launch.h"

#include "Data.h"

#include <iomanip>
#include <random>
#include <sstream>

using namespace kdsl;
using namespace kdsl::bench;

/// An embedded file has no folder to import from, so each file that it names
/// takes the place of its `from` or `#include` line.
static std::string withImports(const std::string &source) {
  std::string result;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    std::string keyword, name;
    std::istringstream(line) >> keyword >> std::quoted(name);
    std::string imported = keyword == "from"       ? sourceOf(name + ".kdsl")
                           : keyword == "#include" ? sourceOf(name)
                                                   : "";
    result += imported.empty() ? line + "\n" : imported;
  }
  return result;
}

static Work compiledWith(const ModuleOptions &options, const Launch &launch,
                         const std::string &source) {
  Kernel kernel = Module::fromString(source, options, launch.kernel + ".kdsl")
                      .kernel(launch.kernel);
  LaunchConfig config{launch.grid, launch.block};
  std::vector<Argument> arguments(launch.scalars.begin(), launch.scalars.end());
  arguments.insert(arguments.end(), launch.arrays.begin(), launch.arrays.end());
  kernel.prepare(config, arguments);
  return [=] { kernel.launch(config, arguments); };
}

Work bench::inKdsl(const Launch &launch, const std::string &source) {
  return compiledWith({}, launch, source);
}

Contest bench::withKernels(Contest contest, const Job &job,
                           const Launch &launch) {
  auto add = [&](auto &entries, const char *name, const char *extension,
                 auto compile) {
    std::string source = withImports(sourceOf(launch.kernel + extension));
    if (!source.empty())
      entries.push_back(
          {name, [=] { return contenderFor(job, compile(launch, source)); }});
  };
  add(contest.ours, "kdsl", ".kdsl", inKdsl);
  if (job.device().info().id == "cpu") {
    add(contest.peers, "PoCL", ".cl", inOpenCL);
    add(contest.peers, "no bounds checks", ".kdsl",
        std::bind_front(compiledWith, ModuleOptions{.boundsChecks = false}));
  }
  if (isCuda(job.device()))
    add(contest.peers, "CUDA C", ".cu", inCudaC);
  return contest;
}

std::string bench::withFreshConstant(std::string source,
                                     std::string_view start) {
  size_t place = source.find(start);
  if (place == std::string::npos)
    throw Error(Error::Kind::Source, "the kernel lacks " + std::string(start));
  return source.replace(place + start.find('0'), 1,
                        std::to_string(std::random_device()()) + ".0e-30");
}
