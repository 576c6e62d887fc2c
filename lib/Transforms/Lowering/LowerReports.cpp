#include "kdsl/Analysis/KernelPass.h"
#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Dialect/ScalarTypes.h"
#include "kdsl/Transforms/Lowering/Reports.h"
#include "kdsl/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace kdsl {
#define GEN_PASS_DEF_LOWERREPORTS
#include "kdsl/Transforms/TransformsPasses.h.inc"
} // namespace kdsl

using namespace mlir;
using namespace kdsl;

/// What each directive of `format` makes of its value.
static std::vector<ScalarKind> kindsOf(StringRef format, TypeRange types) {
  std::vector<ScalarKind> kinds;
  while (format.contains('%')) {
    format = format.split('%').second;
    if (format.consume_front("%"))
      continue;
    if (format.starts_with("{"))
      format = format.split('}').second;
    mlir::Type type = types[kinds.size()];
    kinds.push_back(format.starts_with("d")   ? ScalarKind::Int64
                    : format.starts_with("u") ? ScalarKind::UInt64
                    : format.starts_with("b") ? ScalarKind::Bool
                                              : *ir::getFloatKind(type));
  }
  return kinds;
}

namespace {

/// Replaces one `kdsl.print` or `kdsl.assert`.
class RecordWriter {
public:
  RecordWriter(Operation *op, Value buffer, int64_t site)
      : b(op->getLoc(), op), buffer(buffer), site(site) {}

  void write(ir::PrintOp op) {
    Value start = add(report::Cursor, 1 + op.getValues().size());
    Value limit = ir::LoadOp::create(b, b.getI64Type(), word(report::Limit));
    Value fits =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, start, limit);
    auto branch = scf::IfOp::create(b, fits, /*withElseRegion=*/true);

    b.setInsertionPointToStart(branch.thenBlock());
    store(ir::OffsetOp::create(b, buffer, start, wordBytes), {constant(site)},
          op.getFormat(), op.getValues());
    b.setInsertionPointToStart(branch.elseBlock());
    add(report::Dropped, 1);
  }

  void write(ir::AssertOp op) {
    Value failed = arith::XOrIOp::create(b, op.getCondition(), constant(1, 1));
    b.setInsertionPointToStart(scf::IfOp::create(b, failed).thenBlock());
    Value earlier = add(report::Failures, 1);
    Value first = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, earlier,
                                        constant(0));
    auto record = scf::IfOp::create(b, first);
    ir::ExitOp::create(b);

    b.setInsertionPointToStart(record.thenBlock());
    SmallVector<Value> head = {constant(site)};
    constexpr std::array dimensions = {ir::Dimension::X, ir::Dimension::Y,
                                       ir::Dimension::Z};
    for (ir::Dimension dimension : dimensions)
      head.push_back(ir::GlobalIdOp::create(b, dimension));
    for (ir::Dimension dimension : dimensions)
      head.push_back(ir::GroupIdOp::create(b, dimension));
    store(word(report::FailedSite), head, op.getFormat(), op.getValues());
  }

private:
  static constexpr uint64_t wordBytes = 8;

  Value constant(int64_t value, unsigned width = 64) {
    return arith::ConstantIntOp::create(b, value, width);
  }

  Value word(Value base, uint64_t index) {
    return index ? ir::OffsetOp::create(b, base, constant(index), wordBytes)
                 : base;
  }
  Value word(report::Word index) { return word(buffer, index); }

  /// Gives the counter's old value.
  Value add(report::Word counter, int64_t amount) {
    Value address = word(counter);
    return ir::AtomicUpdateOp::create(b, address, ir::AtomicKind::Add,
                                      constant(amount), ir::Order::Relaxed,
                                      ir::Scope::Device);
  }

  Value toWord(Value value, ScalarKind kind) {
    unsigned width = value.getType().getIntOrFloatBitWidth();
    if (isFloat(kind))
      value = arith::BitcastOp::create(b, b.getIntegerType(width), value);
    if (width == 64)
      return value;
    if (isSigned(kind))
      return arith::ExtSIOp::create(b, b.getI64Type(), value);
    return arith::ExtUIOp::create(b, b.getI64Type(), value);
  }

  void store(Value record, SmallVector<Value> words, StringRef format,
             ValueRange values) {
    for (auto [value, kind] :
         llvm::zip_equal(values, kindsOf(format, values.getTypes())))
      words.push_back(toWord(value, kind));
    for (auto [index, value] : llvm::enumerate(words))
      ir::StoreOp::create(b, value, word(record, index));
  }

  ImplicitLocOpBuilder b;
  Value buffer;
  int64_t site;
};

struct LowerReports : KernelPass<kdsl::impl::LowerReportsBase<LowerReports>> {
  using KernelPass::KernelPass;

  void runOnKernel() override;
};

} // namespace

template <typename Op>
static Attribute describeSite(Op op) {
  Builder b(op.getContext());
  return b.getDictionaryAttr({
      {"assertion", b.getBoolAttr(std::same_as<Op, ir::AssertOp>)},
      {"format", op.getFormatAttr()},
      {"types", b.getTypeArrayAttr(op.getValues().getTypes())},
      {"place", LocationAttr(op.getLoc())},
  });
}

void LowerReports::runOnKernel() {
  func::FuncOp kernel = getOperation();
  SmallVector<Operation *> reports;
  kernel.walk([&](Operation *op) {
    auto assertion = dyn_cast<ir::AssertOp>(op);
    if (assertion && (matchPattern(assertion.getCondition(), m_One()) ||
                      (assertion.getBounds() && !checksBounds)))
      op->erase();
    else if (isa<ir::PrintOp, ir::AssertOp>(op))
      reports.push_back(op);
  });
  if (reports.empty())
    return;

  unsigned index = kernel.getNumArguments();
  (void)kernel.insertArgument(
      index, ir::PointerType::get(&getContext(), ir::Space::Global), {},
      kernel.getLoc());
  SmallVector<Attribute> sites;
  for (Operation *op : reports) {
    TypeSwitch<Operation *>(op).Case<ir::PrintOp, ir::AssertOp>(
        [&](auto report) {
          RecordWriter(op, kernel.getArgument(index), sites.size())
              .write(report);
          sites.push_back(describeSite(report));
        });
    op->erase();
  }
  kernel.setArgAttr(index, ir::reportSitesName,
                    ArrayAttr::get(&getContext(), sites));
}

std::vector<LocatedReportSite> kdsl::takeReportSites(func::FuncOp kernel) {
  // Later passes may have added parameters after the buffer.
  Attribute table;
  for (unsigned index = 0; !table && index < kernel.getNumArguments(); ++index)
    table = kernel.removeArgAttr(index, ir::reportSitesName);
  if (!table)
    return {};
  std::vector<LocatedReportSite> sites;
  for (auto entry : cast<ArrayAttr>(table).getAsRange<DictionaryAttr>()) {
    StringRef format = entry.getAs<StringAttr>("format");
    auto types = entry.getAs<ArrayAttr>("types").getAsValueRange<TypeAttr>();
    ReportSite site = {entry.getAs<BoolAttr>("assertion").getValue(),
                       format.str(), kindsOf(format, llvm::to_vector(types))};
    sites.push_back({std::move(site), entry.getAs<LocationAttr>("place")});
  }
  return sites;
}

void kdsl::listHostChecks(func::FuncOp kernel,
                          std::vector<LocatedReportSite> &sites) {
  // The copies of an unrolled statement are one site.
  DenseMap<std::pair<Location, Attribute>, size_t> numbers;
  auto list = [&](auto op, StringRef format, size_t values) {
    auto [entry, isNew] = numbers.try_emplace(
        {op.getLoc(), StringAttr::get(op.getContext(), format)}, sites.size());
    op.setSite(entry->second);
    if (isNew)
      sites.push_back({{/*isAssertion=*/true, format.str(),
                        std::vector(values, ScalarKind::Int64)},
                       op.getLoc()});
  };
  kernel.walk([&](ir::CheckIndexOp op) { list(op, op.getFormat(), 2); });
  kernel.walk([&](ir::IdleOp op) {
    list(op, "waits here for a change that no running item can make", 0);
  });
}
