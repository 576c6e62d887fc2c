// The ways to take one wait, write-back or invalidation out of a code object.

#ifndef KDSL_TEST_EMULATOR_MUTATION_MUTANTS_H
#define KDSL_TEST_EMULATOR_MUTATION_MUTANTS_H

#include <cstdint>
#include <string>
#include <vector>

namespace kdsl::test {

struct Mutant {
  enum class Kind {
    Wait,
    /// RDNA's wait for stores alone.
    StoreWait,
    /// RDNA 4's waits for image instructions, which no kernel here has.
    ImageWait,
    WriteBack,
    Invalidation,
    AluWait,
    WaitState,
  };
  enum class Fate { NotReached, Survived, Reported };

  Kind kind;
  /// The instruction's address, and its place in the file.
  uint64_t address, offset;
  /// What overwrites the code from there on.
  std::vector<uint32_t> words;
  /// The instruction among its neighbours, as llvm-objdump prints them.
  std::string listing;
  Fate fate = Fate::NotReached;
};

/// A wait or a cache control becomes `s_nop`, which keeps the wait states. An
/// `s_nop` loses one wait state: if that is its last, it changes places with
/// the next instruction, unless a branch leads to that one or it is a branch.
std::vector<Mutant> findMutants(const std::string &codeObject);

/// Overwrites the code at `offset`.
void patch(std::string &codeObject, uint64_t offset,
           const std::vector<uint32_t> &words);

} // namespace kdsl::test

#endif // KDSL_TEST_EMULATOR_MUTATION_MUTANTS_H
