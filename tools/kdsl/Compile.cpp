#include "Commands.h"
#include "Values.h"

#include <unistd.h>

using namespace kdsl;
using namespace kdsl::tool;

static Stage stageNamed(const std::string &name) {
  static constexpr std::pair<std::string_view, Stage> stages[] = {
      {"kdsl", Stage::Kdsl},
      {"gpu", Stage::Gpu},
      {"llvm-dialect", Stage::LLVMDialect},
      {"llvm", Stage::LLVM},
      {"asm", Stage::Assembly},
      {"obj", Stage::Object}};
  std::string names = "ast";
  for (auto [known, stage] : stages) {
    if (name == known)
      return stage;
    names.append(", ").append(known);
  }
  throw UsageError("--emit takes one of " + names + ", sites, bundle; not '" +
                   name + "'");
}

static std::string escape(std::string_view text) {
  std::string result;
  for (unsigned char c : text) {
    if (c >= ' ' && c != '\\' && c != 127)
      result += char(c);
    else
      result +=
          {'\\', char('0' + c / 64), char('0' + c / 8 % 8), char('0' + c % 8)};
  }
  return result;
}

/// A line for each site of the report buffer: its number, its kind, its place,
/// the types of its values, and its format with octal escapes.
static std::string listSites(const KernelImage &image) {
  std::string text;
  for (const ReportSite &site : image.reportSites) {
    text += std::to_string(&site - image.reportSites.data());
    text += site.isAssertion ? "\tassert\t" : "\tprint\t";
    text +=
        escape(site.place.file) + ":" + std::to_string(site.place.line) + "\t";
    for (const ScalarKind &kind : site.values)
      text.append(&kind == site.values.data() ? "" : ",").append(nameOf(kind));
    text += "\t" + escape(site.format) + "\n";
  }
  return text;
}

static bool toStandardOutput(const Options &options) {
  return options.output.empty() || options.output == "-";
}

static void deliver(const Options &options, const std::string &output) {
  if (!toStandardOutput(options))
    return writeFile(options.output, std::as_bytes(std::span(output)));
  if (output.find('\0') != std::string::npos && isatty(STDOUT_FILENO))
    throw UsageError("the output is binary; name a file with -o, or choose "
                     "text with --emit asm");
  printOutput(output);
}

static std::string bytesOf(const KernelBundle &bundle) {
  std::vector<std::byte> bytes = bundle.serialize();
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

namespace {
/// A launch whose version of the kernel is wanted.
struct Launch {
  LaunchConfig config;
  std::vector<Argument> arguments;
};
} // namespace

static std::optional<Launch> readLaunch(const Source &source,
                                        const Kernel &kernel) {
  const Options &options = source.options;
  if (options.grid.empty() && options.block.empty() &&
      options.arguments.empty())
    return std::nullopt;
  if (options.grid.empty() || options.block.empty() ||
      !options.signature.empty())
    throw UsageError("a launch to compile for needs --grid, --block and each "
                     "PARAM=VALUE, and no --sig");
  if (options.emit == "sites" || options.emit == "bundle")
    throw UsageError(
        "--emit " + options.emit +
        " is for any launch; leave out --grid, --block and the values");
  LaunchConfig config =
      asUsage(shapeAdvice, [&] { return launchShape(source.module, options); });
  Device host = Device::open("cpu");
  ValueReader reader(source.module, host, /*needsOnlyShapes=*/true);
  std::vector<std::string> values = matchParameters(kernel, options.arguments);
  for (size_t i = 0; i < values.size(); ++i)
    reader.add(kernel.parameters()[i], values[i]);
  return Launch{config, reader.arguments};
}

void tool::compile(const Options &options) {
  if (isSameFile(options.file, options.output))
    throw UsageError("-o would overwrite the source '" + options.file + "'");
  if (options.emit == "ast")
    return deliver(options, Module::syntaxTree(options.file));
  bool wantsSites = options.emit == "sites",
       wantsBundle = options.emit == "bundle";
  Stage stage = options.emit.empty() || wantsSites || wantsBundle
                    ? Stage::Object
                    : stageNamed(options.emit);
  if (options.target.empty())
    throw UsageError("--target is required, as in --target gfx942");

  // Whoever asks for the compiler's output is to get the compiler's.
  setDiskCacheOptions({});
  Source source(options);
  Kernel kernel = source.kernel();
  std::vector<Type> types = source.signature();
  std::optional<Launch> launch = readLaunch(source, kernel);
  bool wantsCode =
      !options.resources || !options.emit.empty() || !options.output.empty();
  fromCommandLine([&] {
    std::string output, table;
    if (wantsSites)
      output = listSites(kernel.compile(options.target, types));
    else if (wantsBundle)
      output = bytesOf(bundleKernel(kernel, targetsOf(options), {types}));
    else if (wantsCode && launch)
      output =
          kernel.emit(stage, options.target, launch->config, launch->arguments);
    else if (wantsCode)
      output = kernel.emit(stage, options.target, types);
    // Only now, since a kernel may import too.
    source.protectFrom(options.output);
    if (wantsCode)
      deliver(options, output);
    if (!options.resources)
      return;
    for (const std::string &target : targetsOf(options))
      table +=
          (target == options.target ? "" : target + ":\n") +
          (launch ? kernel.resources(target, launch->config, launch->arguments)
                  : kernel.resources(target, types))
              .describe();
    if (wantsCode && toStandardOutput(options))
      std::fputs(table.c_str(), stderr);
    else
      printOutput(table);
  });
}
