// `forall`, and `None` as an argument.

#include "Harness.h"

namespace kdsl::test {
namespace {

TEST(Launches, ForallCoversTheItemsInGroupsThatTheKernelTakes) {
  for (auto [options, size] : {std::pair("", 256),
                               {"max_group_size=100", 100},
                               {"group_size=512", 512}}) {
    Kernel kernel = compile("@kdsl.kernel(" + std::string(options) + R"()
def test(out):
    if kdsl.global_id(0) < out.size:
        out[kdsl.global_id(0)] = 1000 * kdsl.local_size(0) + kdsl.num_groups(0)
)");
    for (int64_t n : {0, 1, 512, 513}) {
      AnyArray out = filled(Int64, n);
      kernel.forall(n)(out);
      int64_t groups = (n + size - 1) / size;
      expectValues(out, Numbers(n, 1000 * size + groups));
    }
    expectError(Error::Kind::Launch, {"the size -1"},
                [&] { kernel.forall(-1)(filled(Int64, 1)); });
  }
}

TEST(Launches, NoneIsKnownAtCompileTime) {
  Kernel kernel = compile(R"(
@kernel
def test(out, bias, pair):
    i = kdsl.global_id(0)
    out[i] = (i if bias is None else bias[i]) + (100 if pair[0] is None else pair[0])
)");
  AnyArray out = filled(Int32, 2);
  kernel[{1, 2}](out, std::nullopt, std::tuple(std::nullopt, 0));
  expectValues(out, {100, 101});
  std::optional<AnyArray> bias = upload(Int32, {7, 9});
  kernel[{1, 2}](out, bias, std::tuple(10, 0));
  expectValues(out, {17, 19});
  bias.reset();
  kernel[{1, 2}](out, bias, std::tuple(10, 0));
  expectValues(out, {10, 11});
}

TEST(Launches, NoneIsNoArray) {
  const char *source = "@kernel\ndef test(x):\n    x[0] = 1\n";
  expectError(Error::Kind::Source, {"cannot", "None"},
              [&] { compile(source)[{1, 1, device()}](std::nullopt); });
  expectError(Error::Kind::Argument, {"must be int32[:], not None"}, [&] {
    compile(replaceAll(source, "(x)", "(x: int32[:])"))[{1, 1, device()}](
        std::nullopt);
  });
}

} // namespace
} // namespace kdsl::test
