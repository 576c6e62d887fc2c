#include "Examples.h"

#include <numeric>
#include <random>

using namespace kdsl;
using namespace kdsl::bench;

/// No multiple of a group's size.
static constexpr int count = 10007;

static int groupsFor(int items, int each) { return (items + each - 1) / each; }

/// Small integers, which keep every sum exact in any order.
template <typename T>
static std::vector<T> randomValues(int size, unsigned limit = 100) {
  std::mt19937 random(size + limit);
  std::vector<T> values(size);
  std::ranges::generate(values, [&] { return T(random() % limit); });
  return values;
}

template <typename T>
static ExampleLaunch expect(std::vector<T> expected, LaunchConfig config,
                            std::vector<AnyArray> arrays) {
  Array<T> out = arrays.back().as<T>();
  return {std::move(config), std::move(arrays),
          [=] { return out.download() == expected; }};
}

static ExampleLaunch saxpy(const Device &device, int) {
  auto x = randomValues<float>(count), y = randomValues<float>(count, 50);
  std::vector<float> sums(count);
  for (int i = 0; i < count; ++i)
    sums[i] = 3 * x[i] + y[i];
  ExampleLaunch launch = expect(sums, {groupsFor(count, 256), 256},
                                {device.upload(x), device.upload(y)});
  launch.scalar = 3;
  return launch;
}

static ExampleLaunch matmul(const Device &device, int) {
  int rows = 47, inner = 250, columns = 61, size = rows * columns;
  auto a = randomValues<float>(rows * inner);
  auto b = randomValues<float>(inner * columns);
  std::vector<float> c(size);
  for (int n = 0; n < size; ++n)
    for (int k = 0; k < inner; ++k)
      c[n] += a[n / columns * inner + k] * b[k * columns + n % columns];
  return expect(c, {{groupsFor(columns, 16), groupsFor(rows, 16)}, {16, 16}},
                {device.upload(a).reshape({rows, inner}),
                 device.upload(b).reshape({inner, columns}),
                 device.zeros<float>({rows, columns})});
}

static ExampleLaunch histogram(const Device &device, int) {
  auto data = randomValues<uint8_t>(count, 256);
  std::vector<uint32_t> counts(256);
  for (uint8_t value : data)
    ++counts[value];
  return expect(counts, {4, 256},
                {device.upload(data), device.zeros<uint32_t>(256)});
}

static ExampleLaunch minimum(const Device &device, int) {
  auto x = randomValues<float>(count, 1000000);
  std::vector<float> least(4, 1e9);
  for (int i = 0; i < count; ++i)
    least[i / 256 % 4] = std::min(least[i / 256 % 4], x[i]);
  return expect(least, {4, 256}, {device.upload(x), device.zeros<float>(4)});
}

static ExampleLaunch waveReduce(const Device &device, int) {
  auto x = randomValues<int32_t>(count);
  return expect(std::vector{std::reduce(x.begin(), x.end())},
                {groupsFor(count, 256), 256},
                {device.upload(x), device.zeros<int32_t>(1)});
}

/// Prefix sums that start anew after each `span` elements.
static ExampleLaunch scan(const Device &device, int span, bool isInclusive,
                          int items) {
  auto x = randomValues<int32_t>(count);
  std::vector<int32_t> sums(count);
  for (int i = 0; i < count; ++i)
    sums[i] = std::reduce(&x[i - i % span], &x[i] + isInclusive);
  return expect(sums, {groupsFor(count, 256), items},
                {device.upload(x), device.zeros<int32_t>(count)});
}

static ExampleLaunch ids(const Device &device, int) {
  constexpr int64_t groups[] = {2, 3, 2}, items[] = {16, 4, 2};
  constexpr int64_t sizes[] = {32, 12, 4},
                    total = sizes[0] * sizes[1] * sizes[2];
  std::vector<int64_t> rows;
  for (int64_t item = 0; item < total; ++item)
    for (int64_t d = 0, rest = item; d < 3; rest /= sizes[d++]) {
      int64_t id = rest % sizes[d];
      rows.insert(rows.end(), {id, id % items[d], id / items[d], sizes[d],
                               items[d], groups[d], 3});
    }
  return expect(
      rows, {{groups[0], groups[1], groups[2]}, {items[0], items[1], items[2]}},
      {device.zeros<int64_t>({total, 3, 7})});
}

std::span<const Example> bench::allExamples() {
  static constexpr Example examples[] = {
      {"saxpy", saxpy},
      {"ids", ids},
      {"histogram", histogram},
      {"minimum", minimum},
      {"matmul", matmul},
      {"tree_scan", [](auto &on, int) { return scan(on, 256, false, 128); }},
      {"wave_reduce", waveReduce},
      {"wave_scan", [](auto &on, int n) { return scan(on, n, true, 256); }},
      {"group_scan", [](auto &on, int) { return scan(on, 256, true, 256); }}};
  return examples;
}
