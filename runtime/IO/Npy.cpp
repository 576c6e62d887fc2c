// A .npy file is a magic string, a version, the header's length, the header (a
// Python dictionary), and the elements.

#include "kdsl/Runtime/IO/Npy.h"

#include "../Support/ReadFile.h"
#include "Dtype.h"
#include "kdsl/Runtime/Core/Interop.h"
#include "kdsl/Runtime/Support/Files.h"

#include <algorithm>
#include <cstring>

using namespace kdsl;
using namespace kdsl::npy;

static constexpr std::string_view magic = "\x93NUMPY";
/// Far more than any dtype needs; it bounds the time that a header can take.
static constexpr size_t maxHeaderBytes = 1 << 18;

namespace {
/// Takes a file's bytes from the front.
struct Cursor {
  std::string_view take(size_t size, const char *what) {
    if (size > rest.size())
      reject("the file is truncated: ", what, " takes ", size, " bytes, but ",
             rest.size(), " are left");
    std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }

  std::string_view rest;
};
} // namespace

static Literal parseHeader(Cursor &cursor) {
  if (cursor.rest.starts_with("PK"))
    reject("this is a .npz archive; save each array with numpy.save");
  if (!cursor.rest.starts_with(magic))
    reject("this is not a .npy file");
  cursor.rest.remove_prefix(magic.size());
  std::string_view version = cursor.take(2, "the version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0)
    reject("the format's version is ", uint8_t(version[0]), ".",
           uint8_t(version[1]), "; only 1.0, 2.0 and 3.0 are known");
  std::string_view field =
      cursor.take(version[0] == 1 ? 2 : 4, "the header's length");
  uint32_t length = 0;
  std::memcpy(&length, field.data(), field.size());
  if (length > maxHeaderBytes)
    reject("the header has ", length, " bytes; the limit is ", maxHeaderBytes);
  // Before version 3, the format's text is Latin-1.
  std::string text;
  for (uint8_t c : cursor.take(length, "the header"))
    if (c < 0x80 || version[0] == 3)
      text += char(c);
    else
      text += {char(0xC0 | c >> 6), char(0x80 | (c & 63))};
  Literal header = Literal::parse(text);
  if (header.kind != Literal::Kind::Dictionary)
    reject("the header is not a dictionary");
  return header;
}

static const Literal &lookUp(const Literal &header, std::string_view key) {
  for (size_t i = 0; i < header.items.size(); i += 2)
    if (header.items[i].text == key)
      return header.items[i + 1];
  reject("the header lacks '", key, "'");
}

static Shape parseShape(const Literal &shape) {
  std::vector<int64_t> extents;
  for (const Literal &extent : shape.items)
    if (extent.kind == Literal::Kind::Integer)
      extents.push_back(extent.number);
  if (shape.kind != Literal::Kind::Tuple || extents.size() < shape.items.size())
    reject("the header's 'shape' is not a tuple of integers");
  return extents;
}

/// If `contents` are all of `file`, the array may take that memory over.
static HostArray parseContents(std::span<const std::byte> contents,
                               std::vector<std::byte> *file = nullptr) {
  Cursor cursor{
      {reinterpret_cast<const char *>(contents.data()), contents.size()}};
  Literal header = parseHeader(cursor);
  Dtype dtype = Dtype::parse(lookUp(header, "descr"));
  const Literal &fortran = lookUp(header, "fortran_order");
  if (fortran.kind != Literal::Kind::Bool)
    reject("the header's 'fortran_order' is not True or False");
  HostArray array{dtype.type, parseShape(lookUp(header, "shape")),
                  fortran.number ? Layout::Fortran : Layout::C};

  // Nothing is allocated until the file has proved to hold that much.
  size_t stored;
  if (__builtin_mul_overflow(array.shape.elements(), dtype.storedSize, &stored))
    reject("the shape ", array.shape.str(), " is too large");
  const char *data = cursor.take(stored, "the array").data();
  if (file && dtype.type.isScalar()) {
    std::memmove(file->data(), data, stored);
    array.bytes = std::move(*file);
    array.bytes.resize(stored);
    dtype.decode(array.bytes.data(), array.bytes);
    return array;
  }
  array.bytes.resize(AnyArray::bytesFor(array.element, array.shape));
  dtype.decode(reinterpret_cast<const std::byte *>(data), array.bytes);
  return array;
}

HostArray kdsl::parseNpy(std::span<const std::byte> contents) {
  try {
    return parseContents(contents);
  } catch (const Error &error) {
    // A shape that no array can have is the file's fault, not the caller's.
    reject(error.what());
  }
}

HostArray kdsl::readNpy(const std::filesystem::path &path) {
  try {
    std::vector<std::byte> file = rt::readFile(path, magic);
    return parseContents(file, &file);
  } catch (const Error &error) {
    reject("cannot read '", path.string(), "': ", error.what());
  }
}

AnyArray kdsl::readNpy(const std::filesystem::path &path, const Device &device,
                       std::optional<Layout> layout) {
  auto host = std::make_shared<HostArray>(readNpy(path));
  if (device.info().id != "cpu" ||
      layout.value_or(host->layout) != host->layout)
    return host->upload(device, layout);
  return {wrapBuffer(device, host->bytes.data(), host->bytes.size(), host),
          host->element, host->shape, host->layout};
}

static std::string makeHeader(const HostArray &array) {
  bool fortran = array.layout == Layout::Fortran;
  std::string text =
      rt::concat("{'descr': ", Dtype::describe(array.element),
                 ", 'fortran_order': ", fortran ? "True" : "False",
                 ", 'shape': ", array.shape.str(), ", }");
  constexpr size_t alignment = 64;
  bool ascii = std::ranges::none_of(text, [](char c) { return c & 0x80; });
  char version = ascii && text.size() + alignment <= UINT16_MAX ? 1 : 3;
  size_t lengthBytes = version == 1 ? 2 : 4;

  std::string start = std::string(magic) + version + '\0';
  size_t unpadded = start.size() + lengthBytes + text.size() + 1;
  text.append(-unpadded % alignment, ' ') += '\n';
  uint32_t length = text.size();
  return start.append(reinterpret_cast<char *>(&length), lengthBytes) + text;
}

std::vector<std::byte> kdsl::serializeNpy(const HostArray &array) {
  array.validate();
  std::string header = makeHeader(array);
  std::vector<std::byte> contents(header.size() + array.bytes.size());
  std::memcpy(contents.data(), header.data(), header.size());
  std::ranges::copy(array.bytes, contents.begin() + header.size());
  return contents;
}

void kdsl::writeNpy(const std::filesystem::path &path, const HostArray &array) {
  array.validate();
  std::string header = makeHeader(array);
  writeFileParts(path, {std::as_bytes(std::span(header)), array.bytes});
}

void kdsl::writeNpy(const std::filesystem::path &path, const AnyArray &array) {
  if (array.device().info().id != "cpu" || array.layout() == Layout::Strided)
    return writeNpy(path, HostArray::download(array));
  std::string header =
      makeHeader({array.element(), array.shape(), array.layout()});
  writeFileParts(path, {std::as_bytes(std::span(header)),
                        {static_cast<const std::byte *>(nativePointer(array)),
                         AnyArray::bytesFor(array.element(), array.shape())}});
}
