// What `kdsl-instrument` leaves on a kernel for the checker's reports.

#include "kdsl/Dialect/Attributes.h"
#include "kdsl/Transforms/Checks/Instrument.h"

using namespace mlir;
using namespace kdsl;

bool kdsl::synchronizes(func::FuncOp kernel) {
  auto visit = [](Operation *op) {
    return ir::synchronizes(op) ? WalkResult::interrupt()
                                : WalkResult::advance();
  };
  return kernel.walk(visit).wasInterrupted();
}

template <typename Op>
static CheckInfo::Array describeArray(Op op, uint64_t position) {
  std::vector<int64_t> shape = {ir::isDynamic(op) ? INT32_MAX
                                                  : int64_t(op.getCount())};
  if (auto given =
          op->template getAttrOfType<DenseI64ArrayAttr>(ir::arrayShapeName))
    shape = given.asArrayRef().vec();
  return {op.getName().str(), shape, op.getElementSize(), position};
}

LocatedCheckInfo kdsl::takeCheckInfo(func::FuncOp kernel) {
  LocatedCheckInfo result;
  CheckInfo &info = result.info;
  info.synchronizes = synchronizes(kernel);
  forEachArray<ir::SharedArrayOp>(kernel, [&](auto array, uint64_t position) {
    info.sharedArrays.push_back(describeArray(array, position));
  });
  info.localBytes = forEachArray<ir::LocalArrayOp>(
      kernel, [&](auto array, uint64_t position) {
        info.localArrays.push_back(describeArray(array, position));
      });

  for (unsigned index : llvm::seq(kernel.getNumArguments())) {
    if (auto name =
            kernel.getArgAttrOfType<StringAttr>(index, ir::arrayNameName))
      info.globalArrays.push_back(name.str());
    auto sites = cast_if_present<ArrayAttr>(
        kernel.removeArgAttr(index, ir::checkSitesName));
    if (!sites)
      continue;
    for (auto site : sites.getAsRange<NameLoc>()) {
      info.sites.push_back({site.getName().str()});
      result.locations.push_back(site.getChildLoc());
    }
  }
  return result;
}
