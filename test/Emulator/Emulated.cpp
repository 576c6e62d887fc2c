#include "Emulated.h"

#include <fstream>
#include <sstream>

std::vector<Gpu> Gpu::all() {
  std::vector<Gpu> gpus;
  std::istringstream names(KDSL_GPUS);
  for (Gpu gpu; std::getline(names >> std::ws, gpu.target, '_') >> gpu.lanes;)
    gpus.push_back(gpu);
  return gpus;
}

std::vector<std::byte> Emulated::codeObject(const std::string &file) const {
  std::string path = file + "." + gpu.name() + ".o";
  std::vector<std::byte> bytes(std::filesystem::file_size(path));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char *>(bytes.data()), bytes.size());
  return bytes;
}

void Emulated::run(const std::string &kernel, Shape grid, Shape block,
                   const std::vector<Argument> &arguments,
                   U32 dynamicLdsBytes) {
  std::ranges::replace(grid, 0, 1);
  std::ranges::replace(block, 0, 1);
  std::vector<U64> words;
  for (auto [array, word] : arguments) {
    words.push_back(array.empty() ? word : device->allocate(array.size()));
    device->write(words.back(), array.data(), array.size(), nullptr);
  }
  size_t dot = kernel.find('.');
  device->load(codeObject(kernel.substr(0, dot)), kernel.substr(dot + 1))
      ->launch({grid, block, std::as_bytes(std::span(words)), nullptr,
                dynamicLdsBytes});
  for (size_t i = 0; i < words.size(); ++i)
    device->read(arguments[i].array.data(), words[i], arguments[i].array.size(),
                 nullptr);
}

void Emulated::expectError(kdsl::Error::Kind kind,
                           const std::vector<std::string> &parts,
                           const std::function<void()> &action) {
  try {
    action();
    ADD_FAILURE() << "no error; expected: " << parts[0];
  } catch (const kdsl::Error &error) {
    std::string_view rest = error.what();
    EXPECT_EQ(error.kind(), kind) << rest;
    for (const std::string &part : parts) {
      size_t found = rest.find(part);
      ASSERT_NE(found, rest.npos) << part << " is not in: " << error.what();
      rest.remove_prefix(found + part.size());
    }
  }
}

U64 Emulated::randomInteger(unsigned bits) {
  switch (random() % 4) {
  case 0:
    return (U64(random() % 2) << (bits - 1)) + random() % 5 - 2;
  case 1:
    return I64(random()) >> random() % 64;
  default:
    return random();
  }
}

U64 Emulated::randomFloat(unsigned bits) {
  unsigned fractionBits = bits == 64 ? 52 : bits == 32 ? 23 : 10;
  U64 top = (U64(1) << (bits - 1 - fractionBits)) - 1;
  U64 exponents[] = {
      random() % 3,   top - random() % 3,          random() & top,
      random() & top, top / 2 + random() % 16 - 4, top / 2 + random() % 4 - 2};
  U64 exponent = exponents[random() % std::size(exponents)];
  U64 fraction = random() >> (64 - fractionBits);
  if (random() % 4 == 0)
    fraction &= U64(3) << (fractionBits - 2);
  // C leaves signalling NaNs undefined.
  if (exponent == top && fraction)
    fraction |= U64(1) << (fractionBits - 1);
  return random() % 2 << (bits - 1) | exponent << fractionBits | fraction;
}
