// The tuning file's format.

#include "TuningFile.h"

#include "kdsl/Runtime/Chip.h"

#include "kdsl/Runtime/Support/Failure.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace kdsl;
using namespace kdsl::tuner;
using llvm::StringRef;
namespace json = llvm::json;
namespace fs = llvm::sys::fs;

static constexpr llvm::StringLiteral formatName = "kdsl-tuning";
static constexpr int64_t formatVersion = 1;
static constexpr uint64_t maxBytes = 16 << 20;
/// LLVM's parser takes stack for each level, and sets no limit.
static constexpr int maxDepth = 64;

template <typename... Parts>
[[noreturn]] static void refuseFile(const std::string &path,
                                    const Parts &...parts) {
  rt::fail(Error::Kind::File, "the tuning file '", path, "' ", parts...);
}

static std::string readText(const std::string &path) {
  fs::file_status status;
  std::error_code error = fs::status(path, status);
  if (error == std::errc::no_such_file_or_directory)
    return "";
  if (!error && !fs::is_regular_file(status))
    refuseFile(path, "is not a regular file");
  if (status.getSize() > maxBytes)
    refuseFile(path, "has ", status.getSize(), " bytes; the limit is ",
               maxBytes);
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false,
                                            /*IsVolatile=*/true);
  if (!buffer)
    refuseFile(path, "cannot be read: ", buffer.getError().message());
  StringRef text = (*buffer)->getBuffer();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    refuseFile(path, "is in UTF-16; save it as UTF-8");
  text.consume_front("\xEF\xBB\xBF");
  return text.str();
}

static bool nestsTooDeeply(StringRef text) {
  bool inString = false;
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth <= maxDepth; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      inString = !inString;
    else if (!inString)
      depth +=
          StringRef("[{").contains(text[i]) - StringRef("]}").contains(text[i]);
  }
  return depth > maxDepth;
}

/// Whether writing `value` gives JSON again, as "inf" for 1e999 would not.
static bool hasOnlyFiniteNumbers(const json::Value &value) {
  if (const json::Array *array = value.getAsArray())
    return llvm::all_of(*array, hasOnlyFiniteNumbers);
  if (const json::Object *object = value.getAsObject())
    return llvm::all_of(llvm::make_second_range(*object), hasOnlyFiniteNumbers);
  return std::isfinite(value.getAsNumber().value_or(0));
}

TuningFile::TuningFile(const std::filesystem::path &path) {
  std::string text = readText(path);
  if (StringRef(text).trim().empty()) {
    root = json::Object{{"format", formatName},
                        {"version", formatVersion},
                        {"entries", json::Array()}};
    return;
  }
  auto require = [&](bool holds, const auto &...problem) {
    if (!holds)
      refuseFile(path, "is damaged: ", problem..., "; mend or remove it");
  };
  require(!nestsTooDeeply(text), "it nests more than ", maxDepth, " levels");
  llvm::Expected<json::Value> parsed = json::parse(text);
  if (!parsed)
    require(false, llvm::toString(parsed.takeError()));
  json::Object *object = parsed->getAsObject();
  if (!object || object->getString("format") != formatName)
    refuseFile(path, "holds something else: its \"format\" is not \"",
               formatName.str(), "\"");
  int64_t version = object->getInteger("version").value_or(0);
  require(version >= 1, "it has no version");
  if (version > formatVersion)
    refuseFile(path, "is of version ", version, ", but kdsl ", kdsl::version(),
               " reads only version ", formatVersion,
               "; use a later kdsl, or set KDSL_TUNING_FILE to another file");
  require(object->getArray("entries"), "it has no list of entries");
  require(hasOnlyFiniteNumbers(*parsed), "a number is too large");
  root = std::move(*object);
}

static std::string asUtf8(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

/// The fields that tell one entry from another.
static json::Object keyOf(const DeviceInfo &device,
                          const TuningSubject &subject) {
  // An H100 has the same entries, whichever of its two targets it runs.
  std::optional<Chip> chip = Chip::find(device.target);
  std::string target(chip && chip->name == device.target ? chip->portableName()
                                                         : device.target);
  return json::Object{{"device", asUtf8(device.name)},
                      {"target", target},
                      {"computeUnits", int64_t(device.computeUnits)},
                      {"name", asUtf8(subject.name)},
                      {"types", asUtf8(subject.types)},
                      {"sizeClass", subject.sizeClass}};
}

/// The entry of `root` that has this key, or null.
static auto *findEntry(auto &root, const json::Object &key) {
  auto &entries = *root.getArray("entries");
  auto found = llvm::find_if(entries, [&](const json::Value &entry) {
    const json::Object *fields = entry.getAsObject();
    return fields && llvm::all_of(key, [&](const auto &part) {
             const json::Value *field = fields->get(part.first);
             return field && *field == part.second;
           });
  });
  return found == entries.end() ? nullptr : found->getAsObject();
}

Choices TuningFile::find(const DeviceInfo &device,
                         const TuningSubject &subject) const {
  Choices choices;
  if (const json::Object *entry = findEntry(root, keyOf(device, subject)))
    if (const json::Object *values = entry->getObject("values"))
      for (const auto &[name, value] : *values) {
        // One bad value voids the entry: the values were only tested together.
        if (!value.getAsInteger())
          return {};
        choices[name.str()] = *value.getAsInteger();
      }
  return choices;
}

void TuningFile::set(const DeviceInfo &device, const TuningSubject &subject,
                     const Choices &values) {
  json::Object key = keyOf(device, subject), numbers;
  for (const auto &[name, value] : values)
    numbers[asUtf8(name)] = value;
  if (!findEntry(root, key))
    root.getArray("entries")->push_back(json::Object(key));
  (*findEntry(root, key))["values"] = std::move(numbers);
}

std::string TuningFile::text() const {
  return llvm::formatv("{0:2}\n", json::Value(json::Object(root)));
}
