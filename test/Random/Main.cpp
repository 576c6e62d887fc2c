// kdsl-random: runs random kernels on a device, and compares what they write
// with an independent evaluation.

#include "Program.h"
#include "Sweep.h"

#include "kdsl/kdsl.h"

using namespace fuzz;

/// Calls `use` with a zero of the C++ type that stands for `type`.
static void withHostType(Type type, const auto &use) {
  auto tryEach = [&]<typename... T>(T...) {
    ((kdsl::nameOf(kdsl::scalarKindOf<T>()) == type.name() ? use(T()) : void()),
     ...);
  };
  tryEach(int8_t(), int16_t(), int32_t(), int64_t(), uint8_t(), uint16_t(),
          uint32_t(), uint64_t(), float(), double());
}

template <typename T>
static T toHost(Number value) {
  return std::floating_point<T> ? T(value.real) : T(value.integer);
}

static kdsl::AnyArray upload(const kdsl::Device &device, const Array &array) {
  std::vector<int64_t> shape(array.shape.begin(), array.shape.end());
  kdsl::AnyArray result =
      device.empty(*kdsl::scalarKindNamed(array.type.name()), shape);
  withHostType(array.type, [&]<typename T>(T) {
    std::vector<T> host(array.contents.size());
    std::ranges::transform(array.contents, host.begin(), toHost<T>);
    result.as<T>().write(host);
  });
  return result;
}

static std::vector<Number> download(const kdsl::AnyArray &array, Type type) {
  std::vector<Number> contents;
  withHostType(type, [&]<typename T>(T) {
    for (T value : array.as<T>().download())
      contents.push_back(type.isFloat() ? Number{.real = double(value)}
                                        : Number{Integer(value)});
  });
  return contents;
}

/// What the arrays hold after the device has run the kernel.
static std::vector<Array> launch(const kdsl::Device &device,
                                 const Program &program) {
  std::vector<Array> arrays = program.arrays;
  std::erase_if(
      arrays, [](const Array &array) { return array.space != Array::Global; });
  std::vector<kdsl::AnyArray> uploaded;
  uploaded.reserve(arrays.size());
  for (const Array &array : arrays)
    uploaded.push_back(upload(device, array));
  std::vector<kdsl::Argument> arguments(uploaded.begin(), uploaded.end());
  for (size_t i = 0; i < program.arguments.size(); ++i)
    withHostType(program.kernel.parameters[i].type, [&]<typename T>(T) {
      arguments.emplace_back(toHost<T>(program.arguments[i]));
    });

  try {
    kdsl::Module::fromString(program.source())
        .kernel()
        .launch({program.groups,
                 {program.blockX, program.blockY},
                 {},
                 program.sharedBytes},
                arguments);
  } catch (const kdsl::Error &error) {
    // These kernels divide by zero on purpose. The checker must find no more.
    if (error.kind() != kdsl::Error::Kind::Check ||
        std::ranges::any_of(error.diagnostics(), [](const auto &finding) {
          return finding.id != "division-by-zero";
        }))
      throw;
  }
  for (size_t i = 0; i < arrays.size(); ++i)
    arrays[i].contents = download(uploaded[i], arrays[i].type);
  return arrays;
}

/// Names the first wrong element in each column.
static std::string compare(const Array &actual, const Array &expected) {
  std::string report;
  size_t columns = actual.shape.size() > 1 ? actual.shape[1] : 1;
  for (size_t column = 0; column < columns; ++column) {
    for (size_t i = column; i < actual.contents.size(); i += columns) {
      std::string got = show(actual.contents[i], actual.type);
      std::string wanted = show(expected.contents[i], actual.type);
      if (got == wanted)
        continue;
      report += actual.name + "[" + std::to_string(i / columns) + ", " +
                std::to_string(column) + "] is " + got + ", not " + wanted +
                "\n";
      break;
    }
  }
  return report;
}

/// What went wrong, if anything.
static std::string check(const kdsl::Device &device,
                         const Program &program) try {
  std::vector<Array> actual = launch(device, program);
  int waveSize = program.waveSize;
  if (!waveSize)
    waveSize =
        actual[Program::waveSizeArray].contents[0].integer == 32 ? 32 : 64;
  std::vector<Array> expected = evaluate(program, waveSize);
  std::string report;
  for (size_t i = 0; i < actual.size(); ++i)
    report += compare(actual[i], expected[i]);
  return report;
} catch (const std::exception &error) {
  return error.what() + std::string("\n");
}

/// The source, under a comment that tells how it is launched.
static std::string describe(uint64_t seed, const Program &program) {
  std::string text = "# seed " + std::to_string(seed) + ": grid " +
                     std::to_string(program.groups) + ", block " +
                     std::to_string(program.blockX) + "," +
                     std::to_string(program.blockY) + ", shared " +
                     std::to_string(program.sharedBytes);
  for (const Array &array : program.arrays)
    if (array.space == Array::Global)
      text += ", " + array.name + ": " + array.type.name();
  for (size_t i = 0; i < program.arguments.size(); ++i) {
    const Expr &parameter = program.kernel.parameters[i];
    text += ", " + parameter.text + " = " + parameter.type.name() + "(" +
            show(program.arguments[i], parameter.type) + ")";
  }
  return text + "\n" + program.source();
}

int main(int argc, char **argv) {
  return Sweep{
      .program = "kdsl-random",
      .quickCount = 40,
      .fullCount = 2000,
      .noun = "kernels",
      .describe = [](uint64_t seed) { return describe(seed, generate(seed)); },
      .check =
          [](const kdsl::Device &device, uint64_t seed) {
            Program program = generate(seed);
            std::string report = check(device, program);
            return report.empty() ? ""
                                  : describe(seed, program) + "\n" + report;
          }}
      .run(argc, argv);
}
