// Deletes one wait, write-back or invalidation at a time from compiled kernels,
// and counts how often the emulator says so. With KDSL_FULL_TESTS=1 it tries
// every mutant, and lists the survivors in survivors-TARGET.txt.

#include "Execution/Harness.h"
#include "Mutator.h"

#include "kdsl/Runtime/Chip.h"
#include "kdsl/Runtime/Core/Internal/State.h"

#include <fstream>

using namespace kdsl;
using namespace kdsl::test;
using Fate = Mutant::Fate;
using Kind = Mutant::Kind;

namespace {

struct Tally {
  int all = 0, reached = 0, reported = 0;
};

class Mutation : public testing::Test {
protected:
  void begin(unsigned oneIn) {
    auto driver = std::make_unique<Mutator>(device().info().target, oneIn);
    mutator = driver.get();
    gpu = rt::Access::make<Device>(
        std::make_shared<rt::DeviceState>(std::move(driver)));
  }

  /// Whole numbers below `limit`.
  template <typename T>
  AnyArray numbers(Shape shape, unsigned limit = 100) {
    std::vector<T> values(shape.elements());
    for (T &value : values)
      value = T(random() % limit);
    return gpu->upload(values).reshape(shape);
  }

  Tally count(std::initializer_list<Kind> kinds) const {
    Tally tally;
    for (const auto &[code, subject] : mutator->subjects) {
      for (const Mutant &mutant : subject.mutants) {
        if (std::ranges::find(kinds, mutant.kind) == kinds.end())
          continue;
        ++tally.all;
        tally.reached += mutant.fate != Fate::NotReached;
        tally.reported += mutant.fate == Fate::Reported;
      }
    }
    return tally;
  }

  void expectMostReported(std::initializer_list<Kind> kinds,
                          double share) const {
    Tally tally = count(kinds);
    EXPECT_GE(tally.reached, tally.all / 2);
    EXPECT_GE(tally.reported, share * tally.reached);
  }

  void printTallies() const {
    std::printf("%s, %zu kernels: mutants, reached, reported\n",
                device().info().target.c_str(), mutator->subjects.size());
    for (auto [name, kind] : {std::pair("waits", Kind::Wait),
                              {"store waits", Kind::StoreWait},
                              {"image waits", Kind::ImageWait},
                              {"write-backs", Kind::WriteBack},
                              {"invalidations", Kind::Invalidation},
                              {"ALU waits", Kind::AluWait},
                              {"wait states", Kind::WaitState}})
      if (Tally tally = count({kind}); tally.all)
        std::printf("  %-13s %5d %5d %5d\n", name, tally.all, tally.reached,
                    tally.reported);
  }

  void listSurvivors() const {
    std::ofstream file("survivors-" + device().info().target + ".txt");
    for (const auto &[code, subject] : mutator->subjects)
      for (const Mutant &mutant : subject.mutants)
        if (mutant.fate == Fate::Survived)
          file << subject.symbol << " at 0x" << std::hex << mutant.address
               << "\n"
               << mutant.listing;
  }

  void runLibrary();

  Mutator *mutator = nullptr;
  std::optional<Device> gpu;
  std::mt19937 random;
};

} // namespace

static constexpr std::string_view source = R"(
class Line(NamedTuple):
    slope: float32
    offset: float32

@device
def compose(f: Line, g: Line) -> Line:
    return Line(g.slope * f.slope, g.slope * f.offset + g.offset)
)";

/// The sizes take the kernels through whole tiles and parts of them, in one
/// group and in several.
void Mutation::runLibrary() {
  Module module = load(source);
  for (int64_t size : {100, 8192, 20001}) {
    reduce(numbers<float>(size), Operation::sum());
    scan(numbers<int32_t>(size), Operation::add());
    scan(numbers<double>(size), Operation::add(), {.deterministic = true});
    PlanBuilder builder(*gpu);
    planScan(
        builder,
        Input::zip({numbers<float>(size, 2), numbers<float>(size)})
            .then({{module, "lambda pair: Line(*pair)"}}),
        Output(gpu->empty<float>(size)).after({{module, "lambda f: f.offset"}}),
        Operation({module, "compose"}, {module, "Line(1, 0)"}));
    builder.build().run();
    sort(numbers<uint16_t>(size, 65536));
    histogram(numbers<float>(size), 100, BinRange{0, 100});
  }
  for (int64_t side : {70, 128, 131}) {
    Shape shape = {side, 198 - side};
    reduce(numbers<int32_t>(shape), Operation::argmax(), 0);
    scan(numbers<int32_t>(shape), Operation::add(), {.axes = 1});
    sortPairs(numbers<uint16_t>({3, 4 * side}, 65536),
              numbers<int32_t>({3, 4 * side}));
    matmul(numbers<float>(shape), numbers<float>({shape[1], side}));
    // Work as small as this would otherwise get simpler kernels.
    PlanBuilder builder(*gpu, {}, {{"transpose.untiled", 0}, {"kde.tiny", 0}});
    planTranspose(builder, numbers<float>(shape),
                  gpu->empty<float>({shape[1], side}));
    planKde(builder, numbers<float>({4 * side, 1}), numbers<float>({side, 1}),
            gpu->upload({2.0f}), gpu->empty<float>(side));
    builder.build().run();
  }
  for (int64_t length : {37, 512, 2048})
    fft(numbers<std::complex<float>>({5, length}));
}

TEST_F(Mutation, Library) {
  begin(runsFullTests() ? 1 : 4);
  runLibrary();
  printTallies();
  if (runsFullTests())
    listSurvivors();
  // Only RDNA's barriers have waits for stores, and invalidations. The library
  // needs neither, since its waves share nothing but LDS and atomics.
  // A sample's share varies by a few points with each change to the kernels.
  expectMostReported({Kind::Wait, Kind::WriteBack},
                     runsFullTests() ? 0.88 : 0.85);
  // RDNA's `s_nop` only aligns loops.
  expectMostReported({Chip::find(device().info().target)->generation < 10
                          ? Kind::WaitState
                          : Kind::AluWait},
                     0.7);
}

/// Here every wait for stores, write-back and invalidation has data that
/// depends on it.
TEST_F(Mutation, ReleasesAndAcquires) {
  begin(1);
  Module module = load(R"(
@kernel
def chain(x, flags):
    group, i = kdsl.group_id(0), kdsl.global_id(0)
    value = int32(0)
    if group > 0:
        while kdsl.atomic.load(flags, i - 32, order="acquire") == 0:
            pass
        value = x[i - 32]
    x[i] = value + 1
    kdsl.atomic.store(flags, i, 1, order="release")

@kernel
def locked(x, lock):
    while kdsl.atomic.cas(lock, 0, 0, 1, order="acquire") != 0:
        pass
    x[0] += 1
    kdsl.atomic.store(lock, 0, 0, order="release")

@kernel
def mirror(x, out):
    i = kdsl.local_id(0)
    x[i] = i
    kdsl.barrier()
    out[i] = x[127 - i]
)");
  auto zeros = [&] { return gpu->zeros<int32_t>(128); };
  Array<int32_t> x = zeros(), total = zeros(), out = zeros();
  module.kernel("chain")[{4, 32}](x, zeros());
  module.kernel("locked")[{10, 1}](total, zeros());
  module.kernel("mirror")[{1, 128}](zeros(), out);
  EXPECT_EQ(x.download()[127], 4);
  EXPECT_EQ(total.download()[0], 10);
  EXPECT_EQ(out.download()[0], 127);

  printTallies();
  Tally tally = count({Kind::StoreWait, Kind::WriteBack, Kind::Invalidation});
  EXPECT_GE(tally.all, 2);
  EXPECT_EQ(tally.reported, tally.all);
}
