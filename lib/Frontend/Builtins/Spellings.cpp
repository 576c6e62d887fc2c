// What programs call the built-in operations, in each of the modules that
// offer them.

#include "Define.h"

namespace kdsl::frontend {

namespace {
/// An operation's name in one module. It has none there if the text is empty.
struct Spelling {
  constexpr Spelling(const char *text, bool needsWave64 = false)
      : text(text), needsWave64(needsWave64) {}

  StringRef text;
  /// Kernels written for `hsa` assume 64 lanes wherever they use a wave.
  bool needsWave64;
};

struct Row {
  StringRef operation;
  std::array<Spelling, std::tuple_size_v<SpellingModules>> spellings;
};
} // namespace

static constexpr Spelling wave64(const char *text) { return {text, true}; }

/// An operation without a row is in `kdsl` alone, by its own name.
// clang-format off
static constexpr Row rows[] = {
    // operation             kdsl           numba.hsa
    {"jit",                 {"",            "jit"}},
    {"global_id",           {"global_id",   "get_global_id"}},
    {"local_id",            {"local_id",    "get_local_id"}},
    {"group_id",            {"group_id",    "get_group_id"}},
    {"global_size",         {"global_size", "get_global_size"}},
    {"local_size",          {"local_size",  "get_local_size"}},
    {"num_groups",          {"num_groups",  "get_num_groups"}},
    {"work_dim",            {"work_dim",    "get_work_dim"}},
    {"shared",              {"shared",      "shared"}},
    {"local",               {"local",       "local"}},
    {"atomic",              {"atomic",      "atomic"}},
    {"flagged_barrier",     {"",            "barrier"}},
    {"flagged_fence",       {"",            "mem_fence"}},
    {"local_flag",          {"",            "CLK_LOCAL_MEM_FENCE"}},
    {"global_flag",         {"",            "CLK_GLOBAL_MEM_FENCE"}},
    {"wavebarrier",         {"wavebarrier", wave64("wavebarrier")}},
    {"permute_or_identity", {"",            wave64("activelanepermute_wavewidth")}},
    {"lane_pull",           {"",            wave64("ds_bpermute")}},
    {"lane_push",           {"",            wave64("ds_permute")}},
};
// clang-format on

void requireWaveSize(Context &context, unsigned lanes, StringRef user) {
  KernelBuilder &kernel = context.kernel();
  if (kernel.waveSize != lanes && kernel.isWaveSizeDeclared)
    context.fail(diag::waveSizeConflict, user, lanes, kernel.waveSize);
  if (kernel.waveSize != lanes)
    throw NeedsWaveSize{lanes};
  kernel.isWaveSizeDeclared = true;
}

static Builtin::Body inWave64(const Builtin &builtin) {
  return [name = builtin.name, body = builtin.body](Context &context,
                                                    Arguments a) {
    requireWaveSize(context, 64, name);
    return body(context, a);
  };
}

/// A function takes the name, so that messages use the program's own word.
static Value spell(const Value &operation, Spelling spelling) {
  if (!operation.is(Value::Kind::Builtin))
    return operation;
  Builtin builtin = *operation.as<Builtin>();
  builtin.name = spelling.text;
  if (spelling.needsWave64)
    builtin.body = inWave64(builtin);
  return Value::make(std::move(builtin));
}

void defineSpellings(const Module &operations, SpellingModules modules) {
  for (const auto &[name, operation] : operations.members)
    if (!llvm::is_contained(llvm::map_range(rows, std::mem_fn(&Row::operation)),
                            name))
      modules.front()->members[name] = operation;
  for (const Row &row : rows)
    for (auto [module, spelling] : llvm::zip_equal(modules, row.spellings))
      if (!spelling.text.empty())
        module->members[spelling.text] =
            spell(operations.members.at(row.operation), spelling);
}

} // namespace kdsl::frontend
