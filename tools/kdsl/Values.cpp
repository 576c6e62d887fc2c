#include "Values.h"

#include "Commands.h"

#include <charconv>
#include <numeric>

using namespace kdsl;
using namespace kdsl::tool;

static std::string inQuotes(std::string_view text) {
  return "'" + std::string(text) + "'";
}

/// Nothing unless all of `text` is a number that T can hold.
template <typename T>
static std::optional<T> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-"))
    text.remove_prefix(1);
  T value;
  auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return value;
}

/// Splits at each `separator` outside parentheses, and trims the parts.
static std::vector<std::string_view> split(std::string_view text,
                                           char separator) {
  std::vector<std::string_view> parts;
  int depth = 0;
  for (size_t start = 0, i = 0; i <= text.size(); ++i) {
    if (i < text.size() && (depth || text[i] != separator)) {
      depth += (text[i] == '(') - (text[i] == ')');
      continue;
    }
    std::string_view part = text.substr(start, i - start);
    part = part.substr(0, part.find_last_not_of(' ') + 1);
    parts.push_back(
        part.substr(std::min(part.find_first_not_of(' '), part.size())));
    start = i + 1;
  }
  return parts;
}

static std::optional<std::vector<int64_t>> parseSizes(std::string_view text,
                                                      char separator) {
  std::vector<int64_t> sizes;
  for (std::string_view part : split(text, separator)) {
    sizes.push_back(parseNumber<int64_t>(part).value_or(-1));
    if (sizes.back() < 0)
      return std::nullopt;
  }
  return sizes;
}

static Dim3 parseDimensions(const Module &module, const std::string &option,
                            const std::string &text) {
  // Plain numbers may be written as the language would not take them, as in 08.
  std::optional<std::vector<int64_t>> plain = parseSizes(text, ',');
  std::vector<int64_t> sizes =
      plain ? *plain : module.parseIntegers(text, option);
  if (sizes.empty() || sizes.size() > 3 || std::ranges::min(sizes) < 0)
    throw Error(Error::Kind::Argument,
                option + " takes one to three sizes, as in 64 or 16,16; not " +
                    inQuotes(text));
  Dim3 result(1);
  std::ranges::copy(sizes, result.sizes.begin());
  result.rank = sizes.size();
  return result;
}

static uint64_t parseSharedBytes(const Module &module,
                                 const std::string &text) {
  if (text.empty())
    return 0;
  std::optional<std::vector<int64_t>> plain = parseSizes(text, ',');
  std::vector<int64_t> bytes =
      plain ? *plain : module.parseIntegers(text, "--shared");
  if (bytes.size() != 1 || bytes[0] < 0)
    throw Error(Error::Kind::Argument,
                "--shared takes a number of bytes, not " + inQuotes(text));
  return bytes[0];
}

LaunchConfig tool::launchShape(const Module &module, const Options &options) {
  return {parseDimensions(module, "--grid", options.grid),
          parseDimensions(module, "--block", options.block), std::nullopt,
          parseSharedBytes(module, options.shared)};
}

static size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      size_t replace = diagonal + (std::tolower(letter & 0xFF) !=
                                   std::tolower(b[j - 1] & 0xFF));
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

[[noreturn]] static void refuseUnknown(const Kernel &kernel,
                                       std::string_view name) {
  std::string all, hint;
  size_t best = (name.size() + 1) / 3 + 1;
  for (const auto &[known, type] : kernel.parameters()) {
    all += (all.empty() ? "; it has " : ", ") + known;
    if (size_t distance = editDistance(name, known); distance < best) {
      best = distance;
      hint = "; did you mean " + inQuotes(known) + "?";
    }
  }
  throw UsageError("kernel '" + kernel.name() + "' has no parameter " +
                   inQuotes(name) + (hint.empty() ? all : hint));
}

std::vector<std::string>
tool::matchParameters(const Kernel &kernel,
                      const std::vector<std::string> &given) {
  const auto &parameters = kernel.parameters();
  std::vector<std::string> values(parameters.size());
  for (std::string_view argument : given) {
    size_t equals = argument.find('=');
    if (equals == std::string::npos || equals + 1 == argument.size())
      throw UsageError("expected PARAM=VALUE, not " + inQuotes(argument));
    std::string_view name = argument.substr(0, equals);
    auto found = std::ranges::find(parameters, name, &Kernel::Parameter::name);
    if (found == parameters.end())
      refuseUnknown(kernel, name);
    std::string &value = values[found - parameters.begin()];
    if (!value.empty())
      throw UsageError("parameter " + inQuotes(name) + " is given twice");
    value = argument.substr(equals + 1);
  }
  std::string missing;
  for (size_t i = 0; i < values.size(); ++i)
    if (const auto &[name, type] = parameters[i]; values[i].empty())
      missing += (missing.empty() ? "'" : ", '") + name + "'" +
                 (type ? " (" + type->str() + ")" : "");
  if (!missing.empty())
    throw UsageError("kernel '" + kernel.name() + "' needs a value for " +
                     missing);
  return values;
}

/// "2j", "1+2j" or "1e-3-2e+5j".
static std::optional<std::complex<double>> parseComplex(std::string_view text) {
  if (!text.ends_with('j'))
    return std::nullopt;
  text.remove_suffix(1);
  if (auto imag = parseNumber<double>(text))
    return {{0, *imag}};
  for (size_t sign = 0;
       (sign = text.find_first_of("+-", sign + 1)) != text.npos;) {
    auto real = parseNumber<double>(text.substr(0, sign));
    auto imag = parseNumber<double>(text.substr(sign));
    if (real && imag)
      return {{*real, *imag}};
  }
  return std::nullopt;
}

static Argument parseScalar(std::string_view text) {
  if (text == "True" || text == "False")
    return text == "True";
  if (text == "None")
    return std::nullopt;
  if (auto value = parseNumber<int64_t>(text))
    return *value;
  if (auto value = parseNumber<uint64_t>(text))
    return *value;
  if (auto value = parseNumber<double>(text)) {
    if (text.find_first_not_of("+-0123456789") == text.npos)
      throw UsageError(std::string(text) + " does not fit in 64 bits");
    return *value;
  }
  if (auto value = parseComplex(text))
    return *value;
  throw UsageError("expected x.npy, zeros:float32:4x8, 7, 0.5, True, 1+2j, "
                   "float32:0.5 or a tuple of these, not " +
                   inQuotes(text));
}

static Argument parseTypedScalar(std::string_view type, std::string_view text) {
  std::optional<ScalarKind> kind = scalarKindNamed(type);
  if (!kind)
    throw UsageError(inQuotes(type) + " is not a scalar type");
  return parseScalar(text).convertTo(*kind);
}

/// A scalar type, or a record that the module names.
static Type parseElement(const Module &module, std::string_view name) {
  if (std::optional<ScalarKind> kind = scalarKindNamed(name))
    return *kind;
  std::string reason;
  try {
    if (std::vector<Type> types = module.parseSignature(name);
        types.size() == 1)
      return types.front();
  } catch (const Error &error) {
    if (!error.diagnostics().empty())
      reason = ": " + error.diagnostics().front().message;
  }
  throw UsageError(inQuotes(name) + " is not an element type" + reason);
}

/// The arrays are copies anyway, so they take the layout that the kernel wants.
static std::optional<Layout> wantedLayout(const std::optional<Type> &type) {
  if (type && type->isArray() && type->layout() != Layout::Strided)
    return type->layout();
  return std::nullopt;
}

AnyArray ValueReader::placeholder(const Type &element, Shape shape,
                                  Layout layout) const {
  return {device.placeholder(AnyArray::bytesFor(element, shape)), element,
          shape, layout};
}

AnyArray ValueReader::readFile(const Place &place,
                               std::string_view path) const {
  std::optional<Layout> layout = wantedLayout(place.type);
  if (!needsOnlyShapes)
    return readNpy(path, device, layout);
  HostArray file = readNpy(path);
  return placeholder(file.element, file.shape, layout.value_or(file.layout));
}

AnyArray ValueReader::readGenerated(const Place &place,
                                    std::string_view text) const {
  std::vector<std::string_view> parts = split(text, ':');
  auto shape = parts.back().empty() ? std::vector<int64_t>()
                                    : parseSizes(parts.back(), 'x');
  std::string kind(parts[0]);
  if (parts.size() != 3 || !shape)
    throw UsageError("expected " + kind + ":TYPE:SHAPE, as in " + kind +
                     ":float32:4x8, not " + inQuotes(text));
  Type element = parseElement(module, parts[1]);
  Layout layout = wantedLayout(place.type).value_or(Layout::C);
  if (needsOnlyShapes)
    return placeholder(element, *shape, layout);
  AnyArray array = device.zeros(element, *shape, layout);
  if (kind == "zeros")
    return array;
  if (!array.element().isScalar())
    throw UsageError("a random array holds scalars, not " +
                     array.element().str());
  fillRandomly(array, arrays.size());
  return array;
}

Argument ValueReader::readTuple(const Place &place, std::string_view text) {
  std::vector<std::string_view> items = split(text, ',');
  if (items.back().empty())
    items.pop_back();
  const std::optional<Type> &type = place.type;
  bool declared = type && !type->isScalar() && !type->isArray() &&
                  type->members().size() == items.size();
  std::vector<Argument> members;
  for (size_t i = 0; i < items.size(); ++i) {
    Place member{place.name + "." +
                 (declared && type->isRecord() ? type->fieldNames()[i]
                                               : std::to_string(i))};
    if (declared)
      member.type = type->members()[i];
    members.push_back(read(member, items[i]));
  }
  return Argument::tuple(std::move(members));
}

Argument ValueReader::read(const Place &place, std::string_view text) {
  auto keep = [&](AnyArray array, std::string_view file) {
    arrays.push_back({place.name, arguments.size(), array, std::string(file)});
    return array;
  };
  if (text.ends_with(".npy"))
    return keep(readFile(place, text), text);
  if (text.starts_with('(') && text.ends_with(')'))
    return readTuple(place, text.substr(1, text.size() - 2));
  if (text.starts_with("zeros:") || text.starts_with("random:"))
    return keep(readGenerated(place, text), "");
  if (size_t colon = text.find(':'); colon != text.npos)
    return parseTypedScalar(text.substr(0, colon), text.substr(colon + 1));
  return parseScalar(text);
}

void ValueReader::add(const Kernel::Parameter &parameter,
                      std::string_view text) {
  // This bounds the depth of the recursion.
  constexpr int maxTuples = 200;
  try {
    if (std::ranges::count(text, '(') > maxTuples)
      throw UsageError("there are more than " + std::to_string(maxTuples) +
                       " tuples");
    arguments.push_back(fromCommandLine([&] { return read(parameter, text); }));
  } catch (const UsageError &error) {
    throw UsageError("bad value for '" + parameter.name + "': " + error.what());
  }
}
