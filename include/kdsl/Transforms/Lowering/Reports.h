// The table of sites that `kdsl-lower-reports` leaves on a kernel.

#ifndef KDSL_TRANSFORMS_LOWERING_REPORTS_H
#define KDSL_TRANSFORMS_LOWERING_REPORTS_H

#include "kdsl/Runtime/ABI/Report.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace kdsl {

/// A site whose `place` is left for the front end to make from `location`.
struct LocatedReportSite {
  ReportSite site;
  mlir::Location location;
};

/// Removes the table from `kernel`. It is empty if there is no report buffer.
std::vector<LocatedReportSite> takeReportSites(mlir::func::FuncOp kernel);

/// Appends a site for each `kdsl.check_index` and `kdsl.idle`, and tells the op
/// its number.
void listHostChecks(mlir::func::FuncOp kernel,
                    std::vector<LocatedReportSite> &sites);

} // namespace kdsl

#endif // KDSL_TRANSFORMS_LOWERING_REPORTS_H
