#include "Mutator.h"

#include "kdsl/Emulator/Emulator.h"

#include <functional>

#include <random>

using namespace kdsl;
using namespace kdsl::test;
using Fate = Mutant::Fate;

Mutator::Mutator(const std::string &target, unsigned oneIn)
    : emulator(emu::openEmulator(target)), oneIn(oneIn) {}

DeviceAddress Mutator::allocate(size_t bytes) {
  DeviceAddress address = emulator->allocate(bytes);
  saved[address].resize(bytes);
  return address;
}

void Mutator::release(DeviceAddress address) noexcept {
  saved.erase(address);
  emulator->release(address);
}

std::unique_ptr<rt::LoadedKernel>
Mutator::load(std::span<const std::byte> image, const std::string &symbol) {
  struct Loaded : rt::LoadedKernel {
    Loaded(Mutator &mutator, const std::string &code)
        : mutator(mutator), code(code) {}
    void launch(const rt::LaunchRequest &request) override {
      mutator.launch(code, request);
    }
    Mutator &mutator;
    const std::string &code;
  };
  // A plan loads its kernels from several threads, in any order.
  std::scoped_lock lock(loading);
  std::mt19937 random(image.size());
  auto [entry, isNew] = subjects.try_emplace(
      {reinterpret_cast<const char *>(image.data()), image.size()}, symbol);
  if (isNew)
    for (const Mutant &mutant : findMutants(entry->first))
      if (random() % oneIn == 0)
        entry->second.mutants.push_back(mutant);
  return std::make_unique<Loaded>(*this, entry->first);
}

std::string Mutator::attempt(const std::string &code, const std::string &symbol,
                             const rt::LaunchRequest &request) {
  std::string message;
  try {
    emulator->load(std::as_bytes(std::span(code)), symbol)->launch(request);
  } catch (const Error &error) {
    message = error.what();
  }
  for (const auto &[address, bytes] : saved)
    emulator->write(address, bytes.data(), bytes.size(), nullptr);
  return message;
}

/// Puts a word that is no instruction in the place of every mutant that has yet
/// to be reported, and mends each that the launch runs into.
std::vector<Mutant *> Mutator::findReached(const std::string &code,
                                           const rt::LaunchRequest &request) {
  Subject &subject = subjects.at(code);
  std::map<uint64_t, Mutant *> waiting;
  for (Mutant &mutant : subject.mutants)
    if (mutant.fate != Fate::Reported)
      waiting[mutant.address] = &mutant;

  std::vector<Mutant *> reached;
  while (!waiting.empty()) {
    std::string trapped = code;
    for (auto [address, mutant] : waiting)
      patch(trapped, mutant->offset, {UINT32_MAX});
    std::string message = attempt(trapped, subject.symbol, request);
    constexpr std::string_view mark = "is no instruction\n  at ";
    size_t found = message.find(mark);
    if (found == message.npos)
      break;
    uint64_t address = std::stoull(message.substr(found + mark.size()), {}, 0);
    reached.push_back(waiting.at(address));
    waiting.erase(address);
  }
  return reached;
}

void Mutator::launch(const std::string &code,
                     const rt::LaunchRequest &request) {
  const std::string &symbol = subjects.at(code).symbol;
  for (auto &[address, bytes] : saved)
    emulator->read(bytes.data(), address, bytes.size(), nullptr);
  for (Mutant *mutant : findReached(code, request)) {
    std::string mutated = code;
    patch(mutated, mutant->offset, mutant->words);
    std::string message = attempt(mutated, symbol, request);
    auto says = [&](const char *text) {
      return message.find(text) != message.npos;
    };
    // No other fault may count, or a broken mutant would.
    if (!message.empty() && !says("faulted: missing wait") &&
        !says("faulted: stale data") && !says("faulted: unordered release"))
      throw std::runtime_error("a mutant broke:\n" + mutant->listing + message);
    mutant->fate = message.empty() ? Fate::Survived : Fate::Reported;
  }
  // This throws if the emulator finds fault with the kernel as it is.
  emulator->load(std::as_bytes(std::span(code)), symbol)->launch(request);
}
