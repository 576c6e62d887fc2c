// The instructions come from llvm-objdump, so that the emulator has no say in
// which of them count.

#include "Mutants.h"

#include <cstring>
#include <elf.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

using namespace kdsl::test;
using Kind = Mutant::Kind;

static constexpr uint32_t nop = 0xbf800000;

namespace {
struct Instruction {
  std::string text;
  uint64_t address = 0;
  std::vector<uint32_t> words;

  bool isBranch() const {
    return text.starts_with("s_branch") || text.starts_with("s_cbranch");
  }
};
} // namespace

static bool runObjdump(std::string object, const std::string &listing) {
  std::string program = KDSL_OBJDUMP, option = "-d";
  char *arguments[] = {program.data(), option.data(), object.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, listing.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  int status = posix_spawn(&child, program.c_str(), &actions, nullptr,
                           arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  return status == 0 && waitpid(child, &status, 0) == child && status == 0;
}

static std::vector<Instruction> disassemble(const std::string &codeObject) {
  std::string stem = std::filesystem::temp_directory_path() /
                     ("kdsl-mutants-" + std::to_string(getpid()));
  std::string object = stem + ".o", listing = stem + ".s";
  std::ofstream(object, std::ios::binary) << codeObject;
  bool succeeded = runObjdump(object, listing);
  std::ifstream file(listing);
  std::filesystem::remove(object);
  std::filesystem::remove(listing);
  if (!succeeded)
    throw std::runtime_error(KDSL_OBJDUMP " failed");

  // "\ts_waitcnt lgkmcnt(0)   // 000000001608: BF8CC07F"
  std::vector<Instruction> code;
  for (std::string line; std::getline(file, line);) {
    size_t comment = line.find("// ");
    if (comment == line.npos)
      continue;
    Instruction &instruction = code.emplace_back();
    instruction.text = line.substr(1, line.find_last_not_of(' ', comment - 1));
    std::istringstream numbers(line.substr(comment + 3));
    (numbers >> std::hex >> instruction.address).ignore();
    for (uint32_t word = 0; numbers >> word;)
      instruction.words.push_back(word);
  }
  // The padding.
  while (code.back().words[0] == nop || code.back().text == "s_code_end")
    code.pop_back();
  return code;
}

/// How far the code's addresses are ahead of its places in the file.
static uint64_t displacement(const std::string &codeObject) {
  Elf64_Ehdr header;
  std::memcpy(&header, codeObject.data(), sizeof header);
  for (unsigned index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment;
    std::memcpy(&segment, &codeObject[header.e_phoff + index * sizeof segment],
                sizeof segment);
    if (segment.p_flags & PF_X)
      return segment.p_vaddr - segment.p_offset;
  }
  throw std::runtime_error("the code object has no code");
}

static std::optional<Kind> kindOf(const std::string &text) {
  std::string name = text.substr(0, text.find(' '));
  if (name == "s_nop")
    return Kind::WaitState;
  if (name == "s_waitcnt_depctr" || name == "s_wait_alu")
    return Kind::AluWait;
  if (name == "s_waitcnt_vscnt" || name == "s_wait_storecnt")
    return Kind::StoreWait;
  if (name == "s_wait_samplecnt" || name == "s_wait_bvhcnt")
    return Kind::ImageWait;
  if (name.starts_with("s_wait"))
    return Kind::Wait;
  if (name == "buffer_wbl2" || name == "global_wb")
    return Kind::WriteBack;
  if (name.find("inv") != name.npos)
    return Kind::Invalidation;
  return std::nullopt;
}

std::vector<Mutant> kdsl::test::findMutants(const std::string &codeObject) {
  std::vector<Instruction> code = disassemble(codeObject);
  std::set<uint64_t> targets;
  for (const Instruction &one : code)
    if (one.isBranch())
      targets.insert(one.address + 4 + 4 * int16_t(one.words[0]));

  std::vector<Mutant> mutants;
  for (size_t index = 0; index + 1 < code.size(); ++index) {
    const Instruction &own = code[index], &next = code[index + 1];
    std::optional<Kind> kind = kindOf(own.text);
    if (!kind)
      continue;
    std::vector<uint32_t> words(own.words.size(), nop);
    if (own.words[0] == nop) {
      if (next.isBranch() || targets.contains(next.address) ||
          next.text.find("pc_b64") != next.text.npos)
        continue;
      words.insert(words.begin(), next.words.begin(), next.words.end());
    } else if (kind == Kind::WaitState) {
      words = {own.words[0] - 1};
    }

    constexpr size_t context = 4;
    std::string listing;
    for (size_t near = index - std::min(index, context);
         near <= index + context && near < code.size(); ++near)
      listing += (near == index ? "  > " : "    ") + code[near].text + "\n";
    mutants.push_back({*kind, own.address,
                       own.address - displacement(codeObject), words, listing});
  }
  return mutants;
}

void kdsl::test::patch(std::string &codeObject, uint64_t offset,
                       const std::vector<uint32_t> &words) {
  std::memcpy(&codeObject[offset], words.data(), 4 * words.size());
}
