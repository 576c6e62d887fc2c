// An emulator that tries a kernel's mutants before each launch of it, with the
// same arguments and the same memory.

#ifndef KDSL_TEST_EMULATOR_MUTATION_MUTATOR_H
#define KDSL_TEST_EMULATOR_MUTATION_MUTATOR_H

#include "Mutants.h"

#include "kdsl/Runtime/Drivers/Driver.h"

#include <map>
#include <mutex>

namespace kdsl::test {

class Mutator final : public rt::SynchronousDriver {
public:
  struct Subject {
    std::string symbol;
    std::vector<Mutant> mutants;
  };

  /// Takes about one mutant in `oneIn`, the same ones in every run.
  Mutator(const std::string &target, unsigned oneIn);

  const DeviceInfo &info() const override { return emulator->info(); }
  DeviceAddress allocate(size_t bytes) override;
  void release(DeviceAddress address) noexcept override;
  void write(DeviceAddress to, const void *from, size_t bytes,
             rt::StreamHandle stream) override {
    emulator->write(to, from, bytes, stream);
  }
  void read(void *to, DeviceAddress from, size_t bytes,
            rt::StreamHandle stream) override {
    emulator->read(to, from, bytes, stream);
  }
  void copy(DeviceAddress to, DeviceAddress from, size_t bytes,
            rt::StreamHandle stream) override {
    emulator->copy(to, from, bytes, stream);
  }
  void fill(DeviceAddress to, uint8_t value, size_t bytes,
            rt::StreamHandle stream) override {
    emulator->fill(to, value, bytes, stream);
  }
  std::unique_ptr<rt::LoadedKernel> load(std::span<const std::byte> image,
                                         const std::string &symbol) override;

  /// By their code objects.
  std::map<std::string, Subject> subjects;

private:
  void launch(const std::string &code, const rt::LaunchRequest &request);
  /// Returns the message of the fault, if there is one, and restores memory.
  std::string attempt(const std::string &code, const std::string &symbol,
                      const rt::LaunchRequest &request);
  std::vector<Mutant *> findReached(const std::string &code,
                                    const rt::LaunchRequest &request);

  std::unique_ptr<rt::Driver> emulator;
  unsigned oneIn;
  std::mutex loading;
  /// Each allocation as it was before the launch.
  std::map<DeviceAddress, std::vector<std::byte>> saved;
};

} // namespace kdsl::test

#endif // KDSL_TEST_EMULATOR_MUTATION_MUTATOR_H
