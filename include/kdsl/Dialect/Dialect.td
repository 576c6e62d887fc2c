// The kdsl dialect, with its types and enums.

#ifndef KDSL_DIALECT_DIALECT_TD
#define KDSL_DIALECT_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Kdsl_Dialect : Dialect {
  let name = "kdsl";
  let cppNamespace = "::kdsl::ir";
  let summary = "One work-item of a GPU kernel, on any device";
  let description = [{
    A kernel is a `func.func` that returns nothing and has the attribute
    `kdsl.wave_size`, 32 or 64. Its body describes one work-item, and calls
    nothing. Its parameters are those of the kernel ABI: integers, floats and
    `!kdsl.ptr<global>`.

    Control flow is `scf.if`, `scf.while` and `kdsl.exit`. The *active lanes* of
    an operation are therefore a property of the program: the lanes of the wave
    that have not exited, took the same branches and are in the same iteration
    of each loop. Arithmetic is `arith` and `math` on signless scalars.

    A `!kdsl.matrix` is a value that the whole group holds. Only the ops
    `kdsl.matrix.*` and `kdsl.tiles*` and control flow take one, and
    `kdsl-lower-matrices` removes them before any other pass runs.

    The passes ask an op what it does, through the interfaces that are listed
    with it. They refuse an op that has effects and none of these:

    | Interface | Says |
    |---|---|
    | `AccessOpInterface` | which numbers it reads and writes |
    | `OrderedOpInterface` | its order and scope, as an atomic or a fence |
    | `ConvergentOpInterface` | who must reach it together: the active lanes, or the group |
    | `ExitOpInterface` | that items may end at it |
    | `ReportsToHost` | that it only tells the host something |

    `UniformityOpInterface` says among which items an op's results are equal,
    and MLIR's `ViewLikeOpInterface` from which pointer an address is made.

    These are all the dialect's attributes; any other is refused. Ranges,
    alignments and aliasing of parameters are in LLVM's own.

    | Attribute | On | Says |
    |---|---|---|
    | `kdsl.wave_size` | a kernel | 32 or 64 |
    | `kdsl.max_group_size` | a kernel, through every lowering | its groups have at most this many items, so it may use more registers. The default is 1024 |
    | `kdsl.group_size` | a kernel | its groups are rows of exactly this many items, which matrices need |
    | `kdsl.group_shape` | a kernel | the three sides of its groups |
    | `kdsl.small_launch` | a kernel | a launch has fewer than 2^31 items along each dimension, and the elements of each array are fewer than 2^31 places apart |
    | `kdsl.splits_elements` | a kernel | it views an array as one of smaller elements, so it never has `kdsl.small_launch` |
    | `kdsl.word_ids` | a kernel | a launch has fewer than 2^32 items along each dimension |
    | `kdsl.tensor_maps` | a kernel | what its launch must describe to TMA, as [the kernel ABI](targets.md#kernel-abi) spells it. Such a kernel has a copier |
    | `kdsl.name` | a pointer parameter | the array's name in the source |
    | `kdsl.multiple_of` | an integer parameter | a power of two that divides it |
    | `kdsl.work_dim` | an integer parameter | it stands for `kdsl.work_dim` |
    | `kdsl.report_sites` | a pointer parameter | it is the report buffer; the format, the types and the place of each `print` and `assert` |
    | `kdsl.check_sites` | a pointer parameter | it is the checker's hooks; each site as a location that is named after its array |
    | `kdsl.alignment` | a load, a store or a shared array | a power of two that divides its address |
    | `kdsl.shape` | a shared or local array | its extents, unless it has one axis. Only reports use them |
    | `kdsl.dynamic` | a shared array of no elements | it is the memory of `kdsl.shared_bytes`, after the other arrays. All such arrays start at one address |
    | `kdsl.uniform` | a barrier | all of the group's items reach it by the same path |
    | `kdsl.unchecked` | a shared or local array | only the compiler's own code uses it, so the checker leaves it out |
    | `kdsl.hidden` | a barrier | it guards only such an array. Another target may do without it, so the checker must not count on it |
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect"
  ];
  let useDefaultTypePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let hasConstantMaterializer = 1;
  let discardableAttrs = (ins
    "::mlir::IntegerAttr":$wave_size,
    "::mlir::IntegerAttr":$max_group_size,
    "::mlir::IntegerAttr":$group_size,
    "::mlir::DenseI32ArrayAttr":$group_shape,
    "::mlir::UnitAttr":$small_launch,
    "::mlir::UnitAttr":$splits_elements,
    "::mlir::UnitAttr":$word_ids,
    "::mlir::ArrayAttr":$tensor_maps,
    "::mlir::StringAttr":$name,
    "::mlir::IntegerAttr":$multiple_of,
    "::mlir::UnitAttr":$work_dim,
    "::mlir::ArrayAttr":$report_sites,
    "::mlir::ArrayAttr":$check_sites,
    "::mlir::IntegerAttr":$alignment,
    "::mlir::DenseI64ArrayAttr":$shape,
    "::mlir::UnitAttr":$dynamic,
    "::mlir::UnitAttr":$uniform,
    "::mlir::UnitAttr":$unchecked,
    "::mlir::UnitAttr":$hidden);
}

class Kdsl_Enum<string name, string summary, list<string> symbols,
                list<string> keywords>
    : I32EnumAttr<name, summary,
                  !foreach(i, !range(symbols),
                           I32EnumAttrCase<symbols[i], i, keywords[i]>)> {
  let cppNamespace = "::kdsl::ir";
}

def Kdsl_Space : Kdsl_Enum<"Space", "address space",
    ["Global", "Shared", "Local"], ["global", "shared", "local"]>;

def Kdsl_Dimension : Kdsl_Enum<"Dimension", "dimension of a launch",
    ["X", "Y", "Z"], ["x", "y", "z"]>;

def Kdsl_Signedness : Kdsl_Enum<"Signedness", "how integers are read",
    ["Signed", "Unsigned"], ["signed", "unsigned"]>;

def Kdsl_Order : Kdsl_Enum<"Order", "memory order",
    ["Relaxed", "Acquire", "Release", "AcqRel"],
    ["relaxed", "acquire", "release", "acq_rel"]>;

def Kdsl_Scope : Kdsl_Enum<"Scope", "who synchronises",
    ["Group", "Device", "System"], ["group", "device", "system"]>;

def Kdsl_AtomicKind : Kdsl_Enum<"AtomicKind", "atomic update",
    ["Add", "Sub", "Min", "Max", "UMin", "UMax", "And", "Or", "Xor", "Exchange"],
    ["add", "sub", "min", "max", "umin", "umax", "and", "or", "xor",
     "exchange"]>;

def Kdsl_MathFunction : Kdsl_Enum<"MathFunction", "C math function",
    ["Tgamma", "Lgamma", "Hypot"], ["tgamma", "lgamma", "hypot"]>;

def Kdsl_Pointer : TypeDef<Kdsl_Dialect, "Pointer"> {
  let mnemonic = "ptr";
  let summary = "address in global, shared or local memory";
  let parameters = (ins EnumParameter<Kdsl_Space>:$space);
  let assemblyFormat = "`<` $space `>`";
}

class Kdsl_TwoAxes<string name, string text> : TypeDef<Kdsl_Dialect, name> {
  let mnemonic = !tolower(name);
  let summary = text;
  let parameters = (ins "unsigned":$rows, "unsigned":$columns,
                        "::mlir::Type":$element);
  let assemblyFormat = "`<` $rows `x` $columns `x` $element `>`";
  let genVerifyDecl = 1;
}

def Kdsl_Matrix : Kdsl_TwoAxes<"Matrix", "matrix that a group holds"> {
  let description = [{
    Its sides are powers of two, up to 32768. The type does not say which item
    holds which element: the lowering chooses that for each target.
  }];
}

def Kdsl_Tiles : Kdsl_TwoAxes<"Tiles", "sequence of an array's tiles">;

#endif // KDSL_DIALECT_DIALECT_TD
