#include "Commands.h"

#include <fstream>
#include <sstream>

using namespace kdsl;
using namespace kdsl::tool;

namespace {
struct Wanted {
  Kernel kernel;
  std::vector<std::vector<Type>> signatures = {};
};
} // namespace

static std::string trim(const std::string &text) {
  size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string::npos
             ? ""
             : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

/// The file's own kernels, and imported ones that a signature names.
static std::vector<Wanted> findKernels(const Source &source) {
  std::vector<Wanted> all;
  for (const Kernel &kernel : source.module.kernels())
    all.push_back({kernel});
  for (const std::string &given : source.options.kernelSignatures) {
    std::string text = trim(given);
    size_t open = text.find('(');
    if (open == 0 || open == std::string::npos || text.back() != ')')
      throw UsageError("a signature is a kernel's name and its types, as in "
                       "\"scale(float32[::1], int64)\", not '" +
                       text + "'");
    Kernel kernel = source.module.kernel(trim(text.substr(0, open)));
    auto found = std::ranges::find(all, kernel.name(), [](const Wanted &each) {
      return each.kernel.name();
    });
    if (found == all.end())
      found = all.insert(found, {kernel});
    found->signatures.push_back(
        source.signature(text.substr(open + 1, text.size() - open - 2)));
  }
  return all;
}

static std::vector<KernelBundle> compileAll(const Source &source) {
  std::vector<KernelBundle> bundles;
  for (const auto &[kernel, signatures] : findKernels(source)) {
    auto open = std::ranges::find(kernel.parameters(), std::optional<Type>(),
                                  &Kernel::Parameter::type);
    if (open == kernel.parameters().end() || !signatures.empty())
      bundles.push_back(
          bundleKernel(kernel, targetsOf(source.options), signatures));
    else
      printMessage(Severity::Warning,
                   "kernel '" + kernel.name() + "' is left out: '" +
                       open->name +
                       "' has no declared type, and no signature \"" +
                       kernel.name() + "(...)\" was given");
  }
  if (bundles.empty())
    throw Error(Error::Kind::Source,
                "'" + source.options.file + "' has no kernel to compile");
  return bundles;
}

/// As GCC writes a path in a makefile's rule.
static std::string escapeForMake(const std::string &path) {
  std::string text;
  for (char c : std::filesystem::absolute(path).string()) {
    if (c == ' ' || c == '\t' || c == '#')
      text += '\\';
    text.append(c == '$' ? 2 : 1, c);
  }
  return text;
}

static bool holds(const std::string &path, const std::string &text) {
  std::ostringstream contents;
  if (std::error_code absent; std::filesystem::is_regular_file(path, absent))
    contents << std::ifstream(path).rdbuf();
  return contents.view() == text;
}

static void save(const std::string &path, const std::string &text) {
  writeFile(path, std::as_bytes(std::span(text)));
}

void tool::embed(const Options &options) {
  // A build leaves nothing outside its own folder.
  setDiskCacheOptions({});
  Source source(options);
  std::filesystem::path file = options.file;
  EmbeddedSource code = fromCommandLine([&] {
    return embedKernels(compileAll(source), options.scope,
                        options.unit.empty() ? file.filename().native()
                                             : options.unit);
  });

  std::string header = options.output + ".h", body = options.output + ".cpp";
  std::string rule = escapeForMake(body) + ":";
  for (const std::string &input : source.module.sourceFiles())
    rule += " \\\n  " + escapeForMake(input);
  for (const std::string &output : {header, body, options.depfile})
    source.protectFrom(output);
  for (const std::string &output : {header, body})
    if (!options.depfile.empty() &&
        std::filesystem::absolute(output).lexically_normal() ==
            std::filesystem::absolute(options.depfile).lexically_normal())
      throw UsageError("--depfile would overwrite '" + output + "'");
  // What includes the header is rebuilt only when a signature changes.
  if (!holds(header, code.header))
    save(header, code.header);
  if (!options.depfile.empty())
    save(options.depfile, rule + "\n");
  // Last, since its time tells a build that the others are current.
  save(body, code.source);
}
