// The number of each field in a stored kernel.
//
// A new member of one of these structs fails to compile until it is listed. It
// takes a number that was never used, and its default must be right for bundles
// that lack it. Add it to docs/ahead-of-time.md too.

#ifndef KDSL_RUNTIME_BUNDLE_BUNDLEFIELDS_H
#define KDSL_RUNTIME_BUNDLE_BUNDLEFIELDS_H

#include "kdsl/Runtime/Bundle/KernelBundle.h"

#include <concepts>

namespace kdsl::rt {

/// A reader skips an unknown field from this number on, and refuses one below.
inline constexpr uint64_t firstOptionalField = 64;

/// A Type, which cannot be filled in member by member.
struct TypeFields {
  Type::Kind kind = Type::Kind::Scalar;
  ScalarKind scalar = ScalarKind::Bool;
  /// An array's one member is its element.
  std::vector<Type> members;
  unsigned rank = 0;
  Layout layout = Layout::Strided;
  std::string name;
  std::vector<std::string> fieldNames;
};

// Enumerators are stored by value, so new ones take new numbers.
constexpr bool isKnownValue(ScalarKind kind) {
  return traitsOf(kind).kind == kind;
}
constexpr bool isKnownValue(Type::Kind kind) {
  return kind <= Type::Kind::Record;
}
constexpr bool isKnownValue(Layout layout) { return layout <= Layout::Fortran; }
constexpr bool isKnownValue(Severity severity) {
  return severity <= Severity::Error;
}

/// The writer lists the fields of a constant, and the reader of a variable.
template <typename T, typename Struct>
concept Is = std::same_as<const T, const Struct>;

void listFields(Is<KernelBundle> auto &bundle, auto &field) {
  auto &[name, images, warnings] = bundle;
  field(1, name)(2, images)(3, warnings);
}

void listFields(Is<KernelImage> auto &image, auto &field) {
  auto &[target, parameters, launch, code, reportSites, check] = image;
  field(1, target)(2, parameters)(3, launch)(4, code)(5, reportSites)(6, check);
}

void listFields(Is<KernelImage::Parameter> auto &parameter, auto &field) {
  auto &[name, type, written, onlyRead] = parameter;
  field(1, name)(2, type)(3, written)(firstOptionalField, onlyRead);
}

void listFields(Is<TypeFields> auto &type, auto &field) {
  auto &[kind, scalar, members, rank, layout, name, fieldNames] = type;
  field(1, kind)(2, scalar)(3, members)(4, rank)(5, layout);
  field(6, name)(7, fieldNames);
}

void listFields(Is<LaunchInfo> auto &launch, auto &field) {
  auto &[symbol, waveSize, takesWorkDim, takesReportBuffer, sharedBytes,
         lanesPerThread, maxGroupSize, groupSize, takesSharedBytes,
         hasGridBarrier] = launch;
  field(1, symbol)(2, waveSize)(3, takesWorkDim)(4, takesReportBuffer);
  field(5, sharedBytes)(6, lanesPerThread)(7, maxGroupSize)(8, groupSize);
  field(9, takesSharedBytes)(10, hasGridBarrier);
}

void listFields(Is<ReportSite> auto &site, auto &field) {
  auto &[isAssertion, format, values, place] = site;
  field(1, isAssertion)(2, format)(3, values)(4, place);
}

void listFields(Is<Diagnostic> auto &diagnostic, auto &field) {
  auto &[severity, message, id, file, line, column, length, sourceLine, notes] =
      diagnostic;
  field(1, severity)(2, message)(3, id)(4, file)(5, line)(6, column);
  field(7, length)(8, sourceLine)(9, notes);
}

void listFields(Is<CheckInfo> auto &check, auto &field) {
  auto &[sites, globalArrays, sharedArrays, localArrays, localBytes,
         synchronizes] = check;
  field(1, sites)(2, globalArrays)(3, sharedArrays)(4, localArrays);
  field(5, localBytes)(6, synchronizes);
}

void listFields(Is<CheckInfo::Site> auto &site, auto &field) {
  auto &[array, place] = site;
  field(1, array)(2, place);
}

void listFields(Is<CheckInfo::Array> auto &array, auto &field) {
  auto &[name, shape, elementSize, position] = array;
  field(1, name)(2, shape)(3, elementSize)(4, position);
}

} // namespace kdsl::rt

#endif // KDSL_RUNTIME_BUNDLE_BUNDLEFIELDS_H
