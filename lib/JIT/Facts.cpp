#include "Facts.h"

#include "kdsl/JIT/Internal/LargeLaunch.h"
#include "kdsl/Runtime/ABI/Reach.h"
#include "kdsl/Runtime/Core/Internal/Arguments.h"
#include "kdsl/Runtime/Support/Failure.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace kdsl;
using rt::Slot;
using Range = ParameterFacts::Range;

/// From how many items, or elements in one array, a launch is specialised.
static uint64_t readThreshold() {
  const char *setting = std::getenv("KDSL_SPECIALIZE");
  std::string_view when = setting && *setting ? setting : "large";
  if (when != "large" && when != "always" && when != "never")
    rt::refuse("KDSL_SPECIALIZE must be large, always or never, not '", when,
               "'");
  return when == "large" ? jit::largeLaunch : when == "always" ? 0 : UINT64_MAX;
}

/// Classifies coarsely, since each new class compiles another kernel version.
static ParameterFacts describeInteger(int64_t value) {
  return {value >= 0 && value <= INT32_MAX ? Range::Small : Range::Any,
          uint8_t(value % widestAccess == 0 ? widestAccess
                  : value % 4 == 0          ? 4
                                            : 1)};
}

namespace {
/// Walks the arguments in the order of the kernel ABI.
class Gatherer {
public:
  explicit Gatherer(LaunchFacts &facts) : facts(facts) {}

  /// `declared` is null where the argument decides the type. False if the two
  /// do not match.
  bool add(const Type *declared, const Slot *slot) {
    if (slot->kind == Type::Kind::Array) {
      addArray(*slot->array,
               declared ? declared->layout() : slot->array->layout());
      return !declared || declared->isArray();
    }
    if (slot->kind == Type::Kind::Scalar) {
      addScalar(*slot, declared ? declared->scalar() : slot->scalar);
      return !declared || declared->isScalar();
    }
    if (declared && (declared->isScalar() || declared->isArray() ||
                     declared->members().size() != slot->members))
      return false;
    const Slot *member = slot + 1;
    for (size_t i = 0; i < slot->members;
         ++i, member = rt::skipArgument(member))
      if (!add(declared ? &declared->members()[i] : nullptr, member))
        return false;
    return true;
  }

private:
  /// The memory between an array's outermost elements.
  struct Span {
    const Buffer *buffer;
    DeviceAddress begin, end;
    size_t parameter;

    bool overlaps(const Span &other) const {
      return begin < other.end && other.begin < end &&
             (buffer->hasSameOrigin(*other.buffer) ||
              !(buffer->isPlaceholder() || other.buffer->isPlaceholder()));
    }
  };

  void addScalar(const Slot &slot, ScalarKind kind) {
    facts.parameters.append(isComplex(kind) ? 2 : 1, {});
    Slot wide;
    if (isInteger(kind) && sizeOf(kind) >= 4 &&
        rt::convertScalar(slot, ScalarKind::Int64, wide) ==
            rt::Conversion::Done) {
      int64_t value = 0;
      std::memcpy(&value, wide.bytes, sizeof value);
      facts.parameters.back() = describeInteger(value);
    }
  }

  void addArray(const AnyArray &array, Layout layout) {
    auto [below, length] = *rt::reachOf(array.shape(), array.strides());
    facts.isSmall &= length <= INT32_MAX;
    size_t bytes = array.element().size();
    addSpan({&array.buffer(), array.address() - below * bytes,
             array.address() + (length - below) * bytes,
             facts.parameters.size()},
            llvm::MinAlign(array.address(), widestAccess));

    for (int64_t extent : array.shape())
      facts.parameters.push_back(describeInteger(extent));
    if (layout == Layout::Strided)
      for (int64_t stride : array.strides())
        facts.parameters.push_back(
            stride == 0 || stride == 1
                ? ParameterFacts{stride ? Range::One : Range::Zero}
                : describeInteger(stride));
  }

  /// Starts a region, and merges into it those that it overlaps.
  void addSpan(Span span, uint8_t alignment) {
    auto region = uint16_t(spans.size());
    auto regionOf = [&](const Span &each) -> uint16_t & {
      return facts.parameters[each.parameter].region;
    };
    for (const Span &other : spans)
      if (uint16_t merged = regionOf(other); span.overlaps(other))
        for (const Span &each : spans)
          if (regionOf(each) == merged)
            regionOf(each) = region;
    spans.push_back(span);
    facts.parameters.push_back({Range::Any, alignment, region});
  }

  LaunchFacts &facts;
  llvm::SmallVector<Span, 16> spans;
};
} // namespace

LaunchFacts jit::gatherFacts(const DeviceInfo &device,
                             const LaunchConfig &config,
                             std::span<const Kernel::Parameter> parameters,
                             std::span<const Slot> slots) {
  static const uint64_t threshold = readThreshold();
  LaunchFacts facts;
  facts.isSmall = true;
  uint64_t work = 1;
  for (auto [groups, items, side] :
       llvm::zip_equal(config.grid.sizes, config.block.sizes, facts.block)) {
    if (groups < 1 || groups > UINT32_MAX || items < 1 ||
        uint64_t(items) > device.maxItemsPerGroup)
      return {};
    side = items;
    facts.isSmall &= groups * items <= INT32_MAX;
    work = std::min<uint64_t>(work * std::min<int64_t>(groups * items, 1 << 20),
                              1 << 20);
  }
  for (const Slot &slot : slots)
    if (slot.kind == Type::Kind::Array)
      work = std::max<uint64_t>(work, slot.array->size());
  if (work < threshold || device.target == "cpu")
    return {};

  Gatherer gatherer(facts);
  const Slot *slot = slots.data();
  for (const auto &[name, declared] : parameters)
    if (!gatherer.add(declared ? &*declared : nullptr,
                      std::exchange(slot, rt::skipArgument(slot))))
      return {};
  return facts;
}
