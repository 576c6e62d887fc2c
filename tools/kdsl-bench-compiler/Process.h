// Runs the compilers as their users do: as whole processes.

#ifndef KDSL_BENCH_COMPILER_PROCESS_H
#define KDSL_BENCH_COMPILER_PROCESS_H

#include <filesystem>
#include <string>
#include <vector>

namespace kdsl::bench {

using Command = std::vector<std::string>;

struct Cost {
  double wallMs, cpuMs, peakMegabytes;
};

/// Throws unless the command succeeds.
Cost run(Command command);

/// A folder that lasts as long as the process.
const std::filesystem::path &scratchFolder();
/// Where both commands below write.
std::filesystem::path outputFile();

std::filesystem::path exampleFile(const std::string &name);
Command kdslCommand(const std::filesystem::path &source,
                    const std::string &target);
/// Compiles the HIP twin of an example.
Command clangCommand(const std::string &example, const std::string &target);

} // namespace kdsl::bench

#endif // KDSL_BENCH_COMPILER_PROCESS_H
