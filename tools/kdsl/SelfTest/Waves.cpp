// Operations across lanes, at both wave sizes, with a partial last wave.

#include "SelfTest.h"

using namespace kdsl;
using namespace kdsl::tool;
using namespace kdsl::tool::selftest;
using enum ScalarKind;

static constexpr int64_t items = 150;

/// What item `i` holds as `v`. Both of its halves tell the items apart.
static int64_t valueOf(int64_t i) { return (i * i + 1) << 32 | (i * 37 % 151); }

namespace {
/// An expression, and its value for the item `i`, whose wave starts at the item
/// `first`.
struct Row {
  std::string expression;
  std::function<int64_t(int64_t i, int64_t first)> reference;
};
} // namespace

/// With `divergent`, every third item stays out, and its results stay 0.
static void expectRows(const Device &device, int lanes, bool divergent,
                       const std::vector<Row> &rows) {
  std::string source = "from operations import add\n@kdsl.kernel(wave_size=" +
                       std::to_string(lanes) + R"()
def test(values, out):
    i, lane = kdsl.local_id(0), kdsl.lane_id()
    v = values[i]
    if )" + (divergent ? "i % 3 != 0:\n" : "True:\n");
  for (size_t k = 0; k < rows.size(); ++k)
    source += "        out[" + std::to_string(k) +
              ", i] = " + rows[k].expression + "\n";
  AnyArray out = device.zeros(Int64, {std::ssize(rows), items});
  compile(source).kernel()[{1, items}](
      upload(device, Int64, tabulate(items, valueOf)), out);
  for (size_t k = 0; k < rows.size(); ++k)
    expectEach(rows[k].expression, out.select(0, k), [&](int64_t i) {
      return divergent && i % 3 == 0 ? 0 : rows[k].reference(i, i - i % lanes);
    });
}

static void checkVotes(const Device &device, int lanes) {
  auto ballot = [=](int64_t first, int divisor) {
    uint64_t mask = 0;
    for (int64_t i = first; i < std::min(first + lanes, items); ++i)
      mask |= uint64_t(i % 3 != 0 && i % divisor == 0) << (i - first);
    return mask;
  };
  using I = int64_t;
  expectRows(
      device, lanes, /*divergent=*/true,
      {{"lane", [](I i, I first) { return i - first; }},
       {"kdsl.wave_id()", [=](I i, I) { return i / lanes; }},
       {"kdsl.ballot(True)", [=](I, I first) { return ballot(first, 1); }},
       {"kdsl.ballot(i % 5 == 0)",
        [=](I, I first) { return ballot(first, 5); }},
       {"kdsl.any(i % 70 == 0)",
        [=](I, I first) { return ballot(first, 70) != 0; }},
       {"kdsl.all(i % 70 != 0)",
        [=](I, I first) { return ballot(first, 70) == 0; }}});
}

/// AMD has other instructions for each of these patterns.
static void checkPermutes(const Device &device, int lanes, bool divergent) {
  using I = int64_t;
  const std::pair<std::string, I (*)(I lane, I v)> sources[] = {
      {"5", [](I, I) { return I(5); }},
      {"lane ^ 1", [](I lane, I) { return lane ^ 1; }},
      {"lane ^ 7", [](I lane, I) { return lane ^ 7; }},
      {"lane ^ 16", [](I lane, I) { return lane ^ 16; }},
      {"lane ^ 32", [](I lane, I) { return lane ^ 32; }},
      {"lane - 1", [](I lane, I) { return lane - 1; }},
      {"lane + 1", [](I lane, I) { return lane + 1; }},
      {"lane & -16 | 3", [](I lane, I) { return (lane & -16) | 3; }},
      {"(lane & -16) - 1", [](I lane, I) { return (lane & -16) - 1; }},
      {"lane & -16 | lane + 4 & 15",
       [](I lane, I) { return (lane & -16) | ((lane + 4) & 15); }},
      {"v", [](I, I v) { return v; }}};
  std::vector<Row> rows;
  for (const auto &[text, source] : sources)
    rows.push_back(
        {"kdsl.activelanepermute(v, " + text + ", -1)", [=](I i, I first) {
           I other = first + (source(i - first, valueOf(i)) & (lanes - 1));
           bool isActive = other < items && !(divergent && other % 3 == 0);
           return isActive ? valueOf(other) : -1;
         }});
  expectRows(device, lanes, divergent, rows);
}

static void checkScans(const Device &device, int lanes) {
  using I = int64_t;
  auto sum = [](I first, I end) {
    I total = 0;
    for (I i = first; i < std::min(end, items); ++i)
      total += valueOf(i);
    return total;
  };
  expectRows(device, lanes, /*divergent=*/false,
             {{"wave.all_reduce(v, add)",
               [=](I, I first) { return sum(first, first + lanes); }},
              {"wave.all_reduce(v, add, width=8)",
               [=](I i, I) { return sum(i & -8, (i & -8) + 8); }},
              {"wave.inclusive_scan(v, add)[0]",
               [=](I i, I first) { return sum(first, i + 1); }},
              {"group.all_reduce(v, add)", [=](I, I) { return sum(0, items); }},
              {"group.exclusive_scan(v, add, 0)[0]",
               [=](I i, I) { return sum(0, i); }}});
}

Cases selftest::waveCases() {
  Cases cases;
  for (int lanes : {32, 64}) {
    auto add = [&](const char *title, auto check, auto... more) {
      cases.push_back(
          {std::to_string(lanes) + " lanes: " + title,
           [=](const Device &device) { check(device, lanes, more...); }});
    };
    add("votes in divergent code", checkVotes);
    add("permutes", checkPermutes, false);
    add("permutes in divergent code", checkPermutes, true);
    add("reductions and scans", checkScans);
  }
  return cases;
}
