#include "Dtype.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <ranges>

using namespace kdsl;
using namespace kdsl::npy;
using rt::concat;

static_assert(std::endian::native == std::endian::little);

/// As many as a tuple may have in the language.
static constexpr size_t mostNumbers = 65536;

Dtype Dtype::parseScalar(const std::string &text) {
  std::string code = text.substr(text.find_first_of("<>|=") == 0);
  for (const ScalarTraits &traits : scalarTypes) {
    if (code != traits.npyCode)
      continue;
    Type type = traits.kind;
    Dtype result(type, type.size());
    for (size_t at = 0; at < type.size(); at += type.alignment())
      result.pieces.push_back(
          {at, at, type.alignment(), text[0] == '>', type == ScalarKind::Bool});
    return result;
  }
  reject("the dtype '", text, "' is not supported: elements must be bools, ",
         "integers, floats or complex numbers of up to 64 bits a part");
}

/// NumPy fills each gap with a field like ('', '|V4').
static size_t parsePadding(const Literal &description) {
  const std::string &text = description.text;
  const char *end = text.data() + text.size();
  uint32_t size = 0;
  if (!text.starts_with("|V") ||
      std::from_chars(text.data() + 2, end, size).ptr != end || size == 0)
    reject("a field of the dtype has no name");
  return size;
}

/// A subarray is a tuple, with one level for each axis.
Dtype Dtype::repeated(const Literal &shape) const {
  if (shape.kind != Literal::Kind::Tuple || shape.items.size() > maxArrayRank)
    reject("the shape of a field must be a tuple of at most ", maxArrayRank,
           " integers");
  Dtype inner = *this;
  for (const Literal &extent : std::views::reverse(shape.items)) {
    int64_t count = extent.kind == Literal::Kind::Integer ? extent.number : 0;
    if (count < 1 || size_t(count) > mostNumbers / inner.pieces.size())
      reject("a field with a shape must have from 1 to ", mostNumbers,
             " numbers");
    Dtype outer(Type::tuple(std::vector(count, inner.type)),
                count * inner.storedSize);
    for (int64_t i = 0; i < count; ++i)
      for (Piece piece : inner.pieces) {
        piece.storedOffset += i * inner.storedSize;
        piece.offset += i * inner.type.size();
        outer.pieces.push_back(piece);
      }
    inner = std::move(outer);
  }
  return inner;
}

Dtype Dtype::parseRecord(const std::vector<Literal> &fields) {
  std::vector<std::string> names;
  std::vector<Type> members;
  std::vector<std::pair<Dtype, size_t>> placed;
  size_t storedSize = 0, numbers = 0;
  for (const Literal &field : fields) {
    if ((field.items.size() != 2 && field.items.size() != 3) ||
        field.items[0].kind != Literal::Kind::String)
      reject("each field of the dtype must be a name, a type and perhaps a ",
             "shape; titles are not supported");
    if (field.items[0].text.empty()) {
      storedSize += parsePadding(field.items[1]);
      continue;
    }
    Dtype &member =
        placed.emplace_back(parse(field.items[1]), storedSize).first;
    if (field.items.size() == 3)
      member = member.repeated(field.items[2]);
    numbers += member.pieces.size();
    if (numbers > mostNumbers)
      reject("an element has more than ", mostNumbers, " numbers");
    names.push_back(field.items[0].text);
    members.push_back(member.type);
    storedSize += member.storedSize;
  }
  if (members.empty())
    reject("the dtype has no fields");

  Dtype result(Type::record("Record", names, members), storedSize);
  for (size_t i = 0; i < placed.size(); ++i) {
    size_t offset = result.type.offsetOf(i);
    for (Piece piece : placed[i].first.pieces) {
      piece.storedOffset += placed[i].second;
      piece.offset += offset;
      result.pieces.push_back(piece);
    }
  }
  return result;
}

Dtype Dtype::parse(const Literal &description) {
  if (description.kind == Literal::Kind::String)
    return parseScalar(description.text);
  if (description.kind != Literal::Kind::List)
    reject("the dtype must be a string or a list of fields");
  return parseRecord(description.items);
}

/// A record's field that is a tuple of one type becomes a subarray.
static std::string describeField(const Type &field) {
  Type type = field;
  std::string shape;
  while (type.kind() == Type::Kind::Tuple && !type.members().empty() &&
         std::ranges::equal(type.members().subspan(1),
                            type.members().first(type.members().size() - 1))) {
    shape += concat(type.members().size(), ",");
    type = Type(type.members()[0]);
  }
  return Dtype::describe(type) + (shape.empty() ? "" : ", (" + shape + ")");
}

std::string Dtype::describe(const Type &type) {
  if (type.isScalar())
    return concat(type.size() == 1 ? "'|" : "'<",
                  traitsOf(type.scalar()).npyCode, "'");
  std::string fields;
  size_t end = 0;
  auto add = [&](const std::string &name, const std::string &description) {
    const char *quote = name.find('\'') == std::string::npos ? "'" : "\"";
    fields += concat(fields.empty() ? "(" : ", (", quote, name, quote, ", ",
                     description, ")");
  };
  auto padTo = [&](size_t offset) {
    if (offset > end)
      add("", concat("'|V", offset - end, "'"));
  };
  for (size_t i = 0; i < type.members().size(); ++i) {
    padTo(type.offsetOf(i));
    add(type.isRecord() ? type.fieldNames()[i] : concat("f", i),
        (type.isRecord() ? describeField : describe)(type.members()[i]));
    end = type.offsetOf(i) + type.members()[i].size();
  }
  padTo(type.size());
  return "[" + fields + "]";
}

void Dtype::decode(const std::byte *from, std::span<std::byte> to) const {
  if (type.isScalar() && !pieces[0].swapped && !pieces[0].isBool) {
    if (from != to.data())
      std::copy_n(from, to.size(), to.begin());
    return;
  }
  size_t size = type.size();
  for (size_t at = 0; at < to.size(); at += size, from += storedSize) {
    for (const Piece &piece : pieces) {
      std::byte *place = &to[at + piece.offset];
      std::memmove(place, from + piece.storedOffset, piece.size);
      if (piece.swapped)
        std::reverse(place, place + piece.size);
      if (piece.isBool)
        *place = std::byte(*place != std::byte(0));
    }
  }
}
