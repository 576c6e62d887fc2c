#include "kdsl/Emulator/KernelFault.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"

using namespace kdsl;
using namespace kdsl::emu;

namespace {

/// A code object's instructions and line tables. One that is damaged has none.
class LineTables {
public:
  explicit LineTables(std::string_view codeObject);

  /// A line for the instruction, and one for each call that it was inlined at.
  std::string describe(uint64_t address) const;

  uint64_t textAddress = 0;
  llvm::StringRef text;

private:
  std::unique_ptr<llvm::MemoryBuffer> aligned;
  std::unique_ptr<llvm::object::ObjectFile> file;
  std::unique_ptr<llvm::DWARFContext> dwarf;
};

} // namespace

LineTables::LineTables(std::string_view codeObject)
    : aligned(llvm::MemoryBuffer::getMemBufferCopy(codeObject)) {
  if (llvm::errorToBool(
          llvm::object::ObjectFile::createELFObjectFile(*aligned).moveInto(
              file)))
    return;
  for (const llvm::object::SectionRef &section : file->sections()) {
    if (!section.isText())
      continue;
    textAddress = section.getAddress();
    text = llvm::expectedToOptional(section.getContents()).value_or("");
  }
  dwarf = llvm::DWARFContext::create(
      *file, llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "",
      llvm::consumeError, llvm::consumeError);
}

std::string LineTables::describe(uint64_t address) const {
  using Specifier = llvm::DILineInfoSpecifier;
  // What the back end adds or merges has no line, and takes the one before.
  constexpr uint64_t farthest = 256;
  for (uint64_t back = 0; dwarf && back <= farthest; back += 4) {
    llvm::DIInliningInfo frames = dwarf->getInliningInfoForAddress(
        {address - back},
        Specifier(Specifier::FileLineInfoKind::RelativeFilePath));
    std::string lines;
    for (unsigned depth = 0; depth < frames.getNumberOfFrames(); ++depth)
      if (const llvm::DILineInfo &frame = frames.getFrame(depth); frame.Line)
        lines += llvm::formatv("\n    {0}{1}:{2}:{3}",
                               !lines.empty() ? "called from "
                               : back         ? "near "
                                              : "",
                               frame.FileName, frame.Line, frame.Column);
    if (!lines.empty())
      return lines;
  }
  return {};
}

static std::string compose(std::string message,
                           const std::vector<KernelFault::Place> &places,
                           std::string_view codeObject) {
  LineTables tables(codeObject);
  for (const auto &[address, before, after] : places)
    message += before + tables.describe(address) + after;
  return message;
}

KernelFault::KernelFault(const std::string &headline,
                         const std::vector<Place> &places,
                         std::string_view codeObject)
    : Error(Kind::Device, compose(headline, places, codeObject)),
      headline(headline), places(places) {}

KernelFault KernelFault::locate(std::string_view codeObject,
                                std::string_view withLineTables) const {
  LineTables plain(codeObject), lined(withLineTables);
  if (plain.text != lined.text)
    return *this;
  std::vector<Place> moved = places;
  for (Place &place : moved)
    place.address += lined.textAddress - plain.textAddress;
  return {headline, moved, withLineTables};
}
