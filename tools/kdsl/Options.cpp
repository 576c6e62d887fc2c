#include "Options.h"

#include <CLI/CLI.hpp>

using namespace kdsl::tool;

static CLI::App &addSourceCommand(CLI::App &app, Options &options,
                                  const char *name, const char *summary,
                                  bool hasOneKernel = true) {
  CLI::App &command = *app.add_subcommand(name, summary);
  command.add_option("FILE", options.file, "The .kdsl source")
      ->type_name("")
      ->required();
  if (hasOneKernel)
    command
        .add_option("--kernel", options.kernel,
                    "Which kernel, where the file has several")
        ->type_name("NAME");
  command
      .add_option("-D", options.definitions, "Replace a module-level constant")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("-I", options.includeDirectories, "Look for imports here too")
      ->type_name("DIR")
      ->allow_extra_args(false);
  return command;
}

static void addSignature(CLI::App &command, Options &options) {
  command
      .add_option("--sig", options.signature,
                  "The parameters' types, as in \"float32[::1], int64\"")
      ->type_name("SIG");
}

static void addBoundsChecks(CLI::App &command, Options &options) {
  command.add_flag_function(
      "--bounds-checks,!--no-bounds-checks",
      [&](int64_t votes) { options.boundsChecks = votes > 0; },
      "Fail the launch at an index outside its array (default: on the CPU)");
}

static void addCodeOptions(CLI::App &command, Options &options) {
  command.add_flag("-g", options.debugInfo, "Add line tables");
  addBoundsChecks(command, options);
  command
      .add_option("--code-object-version", options.codeObjectVersion,
                  "Of AMDGPU code objects: 5 (default), or 4 for old HIP")
      ->type_name("N");
}

static void addDevice(CLI::App &command, Options &options) {
  command
      .add_option("--device", options.device,
                  "auto (default), hip[:N], cuda[:N], cpu or emu[:gfx942]")
      ->type_name("DEV");
}

static void addLaunch(CLI::App &command, Options &options, bool required) {
  command
      .add_option(
          "PARAM=VALUE", options.arguments,
          "x.npy, zeros:float32:4x8, random:int32:100, 7, 0.5, True, None, "
          "1+2j, float32:0.5, or a tuple: (x.npy,7)")
      ->type_name("");
  command
      .add_option("--grid", options.grid,
                  "How many groups; may use the file's constants")
      ->type_name("X[,Y[,Z]]")
      ->required(required);
  command.add_option("--block", options.block, "How many items in a group")
      ->type_name("X[,Y[,Z]]")
      ->required(required);
}

static void addLaunchOnDevice(CLI::App &command, Options &options,
                              bool required) {
  addLaunch(command, options, required);
  command
      .add_option("--shared", options.shared,
                  "A group's bytes for kdsl.shared.dynamic")
      ->type_name("BYTES");
  addDevice(command, options);
}

static void addCompile(CLI::App &app, Options &options) {
  CLI::App &command = addSourceCommand(app, options, "compile",
                                       "Compile a kernel for a target");
  addSignature(command, options);
  command
      .add_option("--target", options.target,
                  "gfx942, gfx1100, sm_90, cpu, ...")
      ->type_name("TARGET");
  command
      .add_option("--emit", options.emit,
                  "ast, kdsl, gpu, llvm-dialect, llvm, asm, obj (default), "
                  "sites or bundle")
      ->type_name("STAGE");
  command
      .add_option("-o", options.output, "Write here, not to standard output")
      ->type_name("OUT");
  addLaunch(command, options, /*required=*/false);
  command.add_flag("--resources", options.resources,
                   "Print registers, shared memory, spills and occupancy");
  command.add_flag("--print-ir-after-all", options.printIR,
                   "Print the IR after each pass, to standard error");
  command.add_flag("--time-passes", options.timePasses,
                   "Print the time of each pass, to standard error");
  addCodeOptions(command, options);
}

static void addEmbed(CLI::App &app, Options &options) {
  CLI::App &command = addSourceCommand(
      app, options, "embed",
      "Compile a file's kernels into C++, for a program's build",
      /*hasOneKernel=*/false);
  command.add_option("--target", options.target, "As in gfx942,sm_90,cpu")
      ->type_name("TARGET,...")
      ->required();
  command.add_option("-o", options.output, "Write OUT.h and OUT.cpp")
      ->type_name("OUT")
      ->required();
  command
      .add_option("--sig", options.kernelSignatures,
                  "Types for a generic kernel, as in \"scale(float32[::1])\"")
      ->type_name("NAME(SIG)")
      ->allow_extra_args(false);
  command
      .add_option("--namespace", options.scope,
                  "Where the kernels are declared (default: kernels)")
      ->type_name("NAME");
  command
      .add_option("--unit", options.unit,
                  "The inline namespace within it (default: the file's name)")
      ->type_name("NAME");
  command
      .add_option("--depfile", options.depfile,
                  "List the sources that were read, as a rule for make")
      ->type_name("FILE");
  addCodeOptions(command, options);
}

static void addRun(CLI::App &app, Options &options) {
  CLI::App &command =
      addSourceCommand(app, options, "run", "Launch a kernel on a device");
  addLaunchOnDevice(command, options, /*required=*/true);
  command.add_flag("--tuned", options.tuned,
                   "Use the constants that 'kdsl tune' has stored");
  command.add_flag("--check", options.check,
                   "Find races, stray indices and the like, on the CPU");
  command.add_flag("--check-negative", options.checkNegative,
                   "As --check, and report computed indices below 0 too");
  command.add_flag("--time", options.time,
                   "Launch it many times more, and print how long it takes");
  command
      .add_option("--out", options.outputDirectory,
                  "Save every array as DIR/PARAM.npy, and print none")
      ->type_name("DIR");
  addCodeOptions(command, options);
}

static void addCheck(CLI::App &app, Options &options) {
  CLI::App &command =
      addSourceCommand(app, options, "check", "Print errors and warnings only");
  addSignature(command, options);
  command
      .add_option("--target", options.target,
                  "Whose wave size and limits apply (default: gfx942)")
      ->type_name("TARGET");
}

std::vector<std::string> AlgorithmSettings::given() const {
  std::vector<std::string> names;
  for (auto [name, isGiven] : {std::pair("--axis", axis.has_value()),
                               {"--k", k.has_value()},
                               {"--bins", bins.has_value()},
                               {"--causal", causal}})
    if (isGiven)
      names.emplace_back(name);
  return names;
}

static void addAlgorithmOptions(CLI::App &command, Options &options) {
  auto &[axis, k, bins, causal] = options.algorithmSettings;
  command.add_option("--axis", axis, "The axis (default: as in NumPy)")
      ->type_name("N");
  command.add_option("--k", k, "How many values topk gives")->type_name("K");
  command
      .add_option("--bins", bins, "How many bins a histogram has (default: 10)")
      ->type_name("N");
  command.add_flag("--causal", causal,
                   "In attention, hide the keys after each query");
}

static void addApply(CLI::App &app, Options &options) {
  CLI::App &command = *app.add_subcommand(
      "apply", "Run one of the library's algorithms on .npy files");
  command.add_option("OP", options.algorithm, algorithmNames())
      ->type_name("")
      ->required();
  command.add_option("INPUT", options.arguments, "The .npy files")
      ->type_name("");
  addAlgorithmOptions(command, options);
  addDevice(command, options);
  command
      .add_option("-o", options.output, "Save the result, and print nothing")
      ->type_name("OUT.npy");
}

static void addTune(CLI::App &app, Options &options) {
  CLI::App &command = addSourceCommand(
      app, options, "tune", "Find and store a kernel's fastest constants");
  command.get_option("FILE")->description("The .kdsl source; or one of " +
                                          algorithmNames() +
                                          ", whose inputs are VALUEs alone");
  command
      .add_option("--set", options.settings,
                  "A constant, and the values to try")
      ->type_name("NAME=A,B,...")
      ->allow_extra_args(false);
  addLaunchOnDevice(command, options, /*required=*/false);
  addAlgorithmOptions(command, options);
  command
      .add_option("--budget", options.budget,
                  "The most candidates to try (default: 100)")
      ->type_name("N");
  command
      .add_option("--tolerance", options.tolerance,
                  "The relative error that floats may have")
      ->type_name("X");
  addBoundsChecks(command, options);
  command.add_flag("--dry-run", options.dryRun, "Store nothing");
}

std::optional<Options> kdsl::tool::parseOptions(int argc, char **argv,
                                                const std::string &version) {
  Options options;
  CLI::App app("Compiles and runs GPU kernels written in .kdsl files.", "kdsl");
  app.set_version_flag("--version", "kdsl " + version);
  app.require_subcommand(1);
  addCompile(app, options);
  addEmbed(app, options);
  addRun(app, options);
  addCheck(app, options);
  addApply(app, options);
  addTune(app, options);
  app.add_subcommand("devices", "List the devices, and why others are absent");
  addDevice(*app.add_subcommand("selftest",
                                "Check a device's results, and print a report"),
            options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError &error) {
    if (!app.get_subcommands().empty())
      throw UsageError(
          error.what() +
          ("; see 'kdsl " + app.get_subcommands()[0]->get_name() + " --help'"));
    std::string problem = argc > 1
                              ? "unknown command '" + std::string(argv[1]) + "'"
                              : "a command is needed";
    throw UsageError(problem + "; see 'kdsl --help'");
  }
  options.check |= options.checkNegative;
  options.command = app.get_subcommands()[0]->get_name();
  return options;
}
