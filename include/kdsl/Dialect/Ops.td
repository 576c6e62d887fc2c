// The operations of the kdsl dialect.

#ifndef KDSL_DIALECT_OPS_TD
#define KDSL_DIALECT_OPS_TD

include "kdsl/Dialect/Dialect.td"
include "kdsl/Dialect/Interfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

class Kdsl_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kdsl_Dialect, mnemonic, traits>;

// The whole description of an op that its summary explains.
class Kdsl_Example<string line> {
  string text = "```mlir\n" # line # "\n```";
}

def Kdsl_Integer : AnyTypeOf<[I8, I16, I32, I64]>;
def Kdsl_Float : AnyTypeOf<[F16, BF16, F32, F64]>;
def Kdsl_Number : AnyTypeOf<[Kdsl_Integer, F8E4M3FN, F8E5M2, Kdsl_Float],
                            "integer or float of 8 to 64 bits">;
def Kdsl_Scalar : AnyTypeOf<[I1, Kdsl_Number], "bool, integer or float">;

class Kdsl_PointerTo<string space>
    : Type<And<[Kdsl_Pointer.predicate,
                CPred<"::llvm::cast<::kdsl::ir::PointerType>($_self).getSpace()"
                      " == ::kdsl::ir::Space::" # space>]>,
           "pointer to " # !tolower(space) # " memory",
           "::kdsl::ir::PointerType">,
      BuildableType<"$_builder.getType<::kdsl::ir::PointerType>("
                    "::kdsl::ir::Space::" # space # ")">;

// A convergent op writes this, which is what stops upstream passes from merging,
// hoisting or sinking it.
def Kdsl_LaneResource : Resource<"::kdsl::ir::LaneResource">;

//===----------------------------------------------------------------------===//
// Ids and sizes
//===----------------------------------------------------------------------===//

class Kdsl_DimensionOp<string mnemonic, string text, string level = "Group">
    : Kdsl_Op<mnemonic, [Pure, Kdsl_Uniformity<level>]> {
  let summary = text;
  let description = Kdsl_Example<"%r = kdsl." # mnemonic # " x">.text;
  let arguments = (ins Kdsl_Dimension:$dimension);
  let results = (outs I64:$result);
  let assemblyFormat = "$dimension attr-dict";
}

def Kdsl_GlobalIdOp : Kdsl_DimensionOp<"global_id", "The item's place in the launch", "Varying">;
def Kdsl_LocalIdOp : Kdsl_DimensionOp<"local_id", "The item's place in its group", "Varying">;
def Kdsl_GroupIdOp : Kdsl_DimensionOp<"group_id", "The group's place in the launch">;
def Kdsl_GlobalSizeOp : Kdsl_DimensionOp<"global_size", "Items in the launch">;
def Kdsl_LocalSizeOp : Kdsl_DimensionOp<"local_size", "Items in a group">;
def Kdsl_NumGroupsOp : Kdsl_DimensionOp<"num_groups", "Groups in the launch">;

class Kdsl_QueryOp<string mnemonic, string text, string level>
    : Kdsl_Op<mnemonic, [Pure, Kdsl_Uniformity<level>]> {
  let summary = text;
  let description = Kdsl_Example<"%r = kdsl." # mnemonic>.text;
  let results = (outs I64:$result);
  let assemblyFormat = "attr-dict";
}

def Kdsl_WorkDimOp : Kdsl_QueryOp<"work_dim", "How many dimensions the launch named", "Group">;
def Kdsl_SharedBytesOp : Kdsl_QueryOp<"shared_bytes", "The shared memory that the launch gives each group", "Group">;
def Kdsl_LaneIdOp : Kdsl_QueryOp<"lane_id", "The item's place in its wave", "Varying">;
def Kdsl_WaveIdOp : Kdsl_QueryOp<"wave_id", "The wave's place in its group", "Wave"> {
  let description = [{
    A wave is a run of `kdsl.wave_size` consecutive items, with dimension `x`
    fastest. A group's last wave may be partial.

    ```mlir
    %r = kdsl.wave_id
    ```
  }];
}

//===----------------------------------------------------------------------===//
// Synchronisation
//===----------------------------------------------------------------------===//

class Kdsl_MeetingOp<string mnemonic, list<Trait> traits = []>
    : Kdsl_Op<mnemonic, traits # [Kdsl_ConvergentOpInterface,
        MemoryEffects<[MemRead, MemWrite, MemWrite<Kdsl_LaneResource>]>]> {
  let assemblyFormat = "attr-dict";
}

def Kdsl_BarrierOp : Kdsl_MeetingOp<"barrier"> {
  let summary = "The group meets";
  let description = [{
    Waits for every item of the group that has not exited, and orders their
    accesses to shared and global memory.

    ```mlir
    kdsl.barrier
    ```
  }];
  let extraClassDeclaration = [{
    static Participants getParticipants() { return Participants::Group; }
  }];
}

def Kdsl_GridBarrierOp : Kdsl_MeetingOp<"grid_barrier"> {
  let summary = "The whole launch meets";
  let description = [{
    A `kdsl.barrier` that also waits for every item of the other groups that has
    not exited, and orders their accesses to global memory.

    ```mlir
    kdsl.grid_barrier
    ```
  }];
  let extraClassDeclaration = [{
    static Participants getParticipants() { return Participants::Group; }
  }];
}

def Kdsl_WaveBarrierOp : Kdsl_MeetingOp<"wavebarrier"> {
  let summary = "The active lanes meet";
  let description = [{
    Orders the active lanes' accesses to shared and global memory.

    ```mlir
    kdsl.wavebarrier
    ```
  }];
}

def Kdsl_LockStepOp : Kdsl_MeetingOp<"lockstep"> {
  let summary = "Separates a statement's loads from its stores";
  let description = [{
    Every active lane finishes its earlier loads before any makes a later
    store. This is weaker than `kdsl.wavebarrier`: it publishes no store.

    ```mlir
    kdsl.lockstep
    ```
  }];
}

def Kdsl_FenceOp : Kdsl_Op<"fence",
    [Kdsl_OrderedOpInterface, MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Orders the item's accesses, as an acquire and release fence";
  let description = [{
    ```mlir
    kdsl.fence device
    ```
  }];
  let arguments = (ins Kdsl_Scope:$scope);
  let assemblyFormat = "$scope attr-dict";
  let extraClassDeclaration = "static Order getOrder() { return Order::AcqRel; }";
}

def Kdsl_ExitOp : Kdsl_Op<"exit",
    [Kdsl_ExitOpInterface, MemoryEffects<[MemWrite, MemWrite<Kdsl_LaneResource>]>]> {
  let summary = "Ends the item";
  let description = [{
    The item executes nothing further, is never active again, and no longer
    counts at barriers. The op is no terminator, so that it can stand in `scf`
    regions; what its region goes on to yield is never used.

    ```mlir
    scf.if %is_outside {
      kdsl.exit
    }
    ```
  }];
  let extraClassDeclaration = "static bool alwaysExits() { return true; }";
  let assemblyFormat = "attr-dict";
}

//===----------------------------------------------------------------------===//
// Wave operations
//===----------------------------------------------------------------------===//

class Kdsl_WaveOp<string mnemonic, list<Trait> traits = []>
    : Kdsl_Op<mnemonic, traits # [Kdsl_ConvergentOpInterface,
                                  MemoryEffects<[MemWrite<Kdsl_LaneResource>]>]>;

def Kdsl_ActiveLanePermuteOp : Kdsl_WaveOp<"activelanepermute",
    [Kdsl_Uniformity<"Wave">, AllTypesMatch<["value", "identity", "result"]>]> {
  let summary = "Reads another lane's value";
  let description = [{
    Gives `value` of the lane `lane` modulo the wave size, bit for bit, or the
    reader's own `identity` if that lane is inactive or absent.

    ```mlir
    %r = kdsl.activelanepermute %v from %lane else %identity : f32
    ```
  }];
  let arguments = (ins Kdsl_Scalar:$value, I32:$lane, Kdsl_Scalar:$identity);
  let results = (outs Kdsl_Scalar:$result);
  let assemblyFormat =
      "$value `from` $lane `else` $identity attr-dict `:` type($value)";
  let extraClassDeclaration = "bool variesWith(::mlir::OpOperand &operand);";
}

def Kdsl_LanePushOp : Kdsl_WaveOp<"lanepush",
    [AllTypesMatch<["value", "result"]>]> {
  let summary = "Sends a value to another lane";
  let description = [{
    Every active lane sends `value` to the lane `lane` modulo the wave size.
    The result is what the highest sender sent, or zero if nothing arrives.

    ```mlir
    %r = kdsl.lanepush %v to %lane : f32
    ```
  }];
  let arguments = (ins Kdsl_Scalar:$value, I32:$lane);
  let results = (outs Kdsl_Scalar:$result);
  let assemblyFormat = "$value `to` $lane attr-dict `:` type($value)";
}

def Kdsl_BallotOp : Kdsl_WaveOp<"ballot", [Kdsl_Uniformity<"Wave">]> {
  let summary = "One bit for each active lane whose condition holds";
  let description = [{
    ```mlir
    %bits = kdsl.ballot %condition
    ```
  }];
  let arguments = (ins I1:$condition);
  let results = (outs I64:$result);
  let assemblyFormat = "$condition attr-dict";
}

include "kdsl/Dialect/LaneOps.td"

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

class Kdsl_ArrayOp<string mnemonic, string space>
    : Kdsl_Op<mnemonic, [Kdsl_Uniformity<"Group">]> {
  let description = [{
    Holds `count` elements of `element_size` bytes, undefined at first, at an
    address that is a multiple of 16. Stands directly in the kernel's body.

    ```mlir
    %tile = kdsl.}] # mnemonic # [{ "tile" 256 x 4
    ```
  }];
  let arguments = (ins StrAttr:$name,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$count,
                       ConfinedAttr<I64Attr, [IntPositive]>:$element_size);
  let results = (outs Res<Kdsl_PointerTo<space>, "", [MemAlloc]>:$result);
  let assemblyFormat = "$name $count `x` $element_size attr-dict";
  let extraClassDeclaration = [{
    static constexpr uint64_t alignment = 16;
    uint64_t getBytes() { return getCount() * getElementSize(); }
  }];
  let hasVerifier = 1;
}

def Kdsl_SharedArrayOp : Kdsl_ArrayOp<"shared_array", "Shared"> {
  let summary = "Memory that a group shares";
}

def Kdsl_LocalArrayOp : Kdsl_ArrayOp<"local_array", "Local"> {
  let summary = "Memory private to an item";
}

def Kdsl_ElementOp : Kdsl_Op<"element",
    [Pure, ViewLikeOpInterface, SameVariadicOperandSize,
     AllTypesMatch<["base", "result"]>]> {
  let summary = "The address of an array's element, as the user indexed it";
  let description = [{
    Adds `index * stride * element_size` bytes for each axis, where a negative
    index first has its extent added. An index outside its extent is the
    program's fault, which checks report with `name` and the numbers in `axes`.
    Axes that a view keeps are left out.

    ```mlir
    %p = kdsl.element "a" %a[%i, %j] axes [0, 1] extents [%m, %n]
           strides [%n, %c1] x 4 : !kdsl.ptr<global>
    ```
  }];
  let arguments = (ins StrAttr:$name, Kdsl_Pointer:$base, Variadic<I64>:$indices,
                       DenseI32ArrayAttr:$axes, Variadic<I64>:$extents,
                       Variadic<I64>:$strides,
                       ConfinedAttr<I64Attr, [IntPositive]>:$element_size);
  let results = (outs Kdsl_Pointer:$result);
  let assemblyFormat = [{
    $name $base `[` $indices `]` `axes` $axes `extents` `[` $extents `]`
    `strides` `[` $strides `]` `x` $element_size attr-dict `:`
    qualified(type($base))
  }];
  let extraClassDeclaration = "::mlir::Value getViewSource() { return getBase(); }";
  let hasVerifier = 1;
}

def Kdsl_AddressOp : Kdsl_Op<"address", [Pure]> {
  let summary = "A pointer as a number of bytes, to tell its alignment or to compare it";
  let description = Kdsl_Example<"%r = kdsl.address %p : !kdsl.ptr<global>">.text;
  let arguments = (ins Kdsl_Pointer:$pointer);
  let results = (outs I64:$result);
  let assemblyFormat = "$pointer attr-dict `:` qualified(type($pointer))";
}

def Kdsl_LookupOp : Kdsl_Op<"lookup", [Pure] # ElementwiseMappable.traits> {
  let summary = "An entry of a table in constant memory";
  let description = [{
    An index outside the table gives its last entry.

    ```mlir
    %r = kdsl.lookup dense<[3, 4, 5]> : tensor<3xi8> [%i] : i64 -> i8
    ```
  }];
  let arguments = (ins AnyIntElementsAttr:$table, SignlessIntegerLike:$index);
  let results = (outs SignlessIntegerLike:$result);
  let assemblyFormat = "$table `[` $index `]` attr-dict `:` type($index) `->` type($result)";
  let hasVerifier = 1;
}

def Kdsl_PositionOp : Kdsl_Op<"position", [Pure]> {
  let summary = "The position of a tuple's item, as the user indexed it";
  let description = [{
    Adds `length` to a negative index. As for `kdsl.element`, an index out of
    range is the program's fault, which checks report with `name`.

    ```mlir
    %p = kdsl.position "weights" %i of %c3
    ```
  }];
  let arguments = (ins StrAttr:$name, I64:$index, I64:$length);
  let results = (outs I64:$result);
  let assemblyFormat = "$name $index `of` $length attr-dict";
  let hasFolder = 1;
}

def Kdsl_OffsetOp : Kdsl_Op<"offset",
    [Pure, ViewLikeOpInterface, AllTypesMatch<["base", "result"]>]> {
  let summary = "Moves a pointer by `count * element_size` bytes, unchecked";
  let description = [{
    ```mlir
    %q = kdsl.offset %p, %count x 4 : !kdsl.ptr<global>
    ```
  }];
  let arguments = (ins Kdsl_Pointer:$base, I64:$count,
                       ConfinedAttr<I64Attr, [IntPositive]>:$element_size);
  let results = (outs Kdsl_Pointer:$result);
  let assemblyFormat =
      "$base `,` $count `x` $element_size attr-dict `:` qualified(type($base))";
  let extraClassDeclaration = "::mlir::Value getViewSource() { return getBase(); }";
  let hasFolder = 1;
}

defvar Kdsl_Accesses = DeclareOpInterfaceMethods<Kdsl_AccessOpInterface>;

def Kdsl_LoadOp : Kdsl_Op<"load", [Kdsl_Accesses]> {
  let summary = "Reads a naturally aligned number";
  let description = [{
    ```mlir
    %v = kdsl.load %p : !kdsl.ptr<global>, f32
    ```
  }];
  let arguments = (ins Arg<Kdsl_Pointer, "", [MemRead]>:$address);
  let results = (outs Kdsl_Number:$result);
  let assemblyFormat =
      "$address attr-dict `:` qualified(type($address)) `,` type($result)";
}

def Kdsl_StoreOp : Kdsl_Op<"store", [Kdsl_Accesses]> {
  let summary = "Writes a naturally aligned number";
  let description = [{
    ```mlir
    kdsl.store %v, %p : !kdsl.ptr<global>, f32
    ```
  }];
  let arguments = (ins Kdsl_Number:$value,
                       Arg<Kdsl_Pointer, "", [MemWrite]>:$address);
  let assemblyFormat = [{
    $value `,` $address attr-dict `:` qualified(type($address)) `,` type($value)
  }];
}

// An atomic may order any other access, and a loop may wait on one, so each
// reads and writes all of memory.
class Kdsl_AtomicOp<string mnemonic, dag values, list<Trait> traits = []>
    : Kdsl_Op<mnemonic, traits # [Kdsl_Accesses, Kdsl_OrderedOpInterface,
                                  MemoryEffects<[MemRead, MemWrite]>]> {
  let arguments = !con((ins Kdsl_Pointer:$address), values,
                       (ins Kdsl_Order:$order, Kdsl_Scope:$scope));
  string suffix = " $order $scope attr-dict `:` qualified(type($address)) `,` ";
  let hasVerifier = 1;
}

def Kdsl_AtomicUpdateOp : Kdsl_AtomicOp<"atomic_update",
    (ins Kdsl_AtomicKind:$kind, Kdsl_Number:$value),
    [AllTypesMatch<["value", "result"]>]> {
  let summary = "Updates a cell atomically, and gives its old value";
  let description = [{
    `min` and `max` are signed on integers, and on floats prefer a number to a
    NaN. `umin`, `umax` and the bitwise kinds take integers only.

    ```mlir
    %old = kdsl.atomic_update add %p, %v relaxed device : !kdsl.ptr<global>, i32
    ```
  }];
  let results = (outs Kdsl_Number:$result);
  let assemblyFormat = "$kind $address `,` $value" # suffix # "type($value)";
}

def Kdsl_AtomicCasOp : Kdsl_AtomicOp<"atomic_cas",
    (ins Kdsl_Number:$expected, Kdsl_Number:$value),
    [AllTypesMatch<["expected", "value", "result"]>]> {
  let summary = "Stores if the cell holds the expected bits; gives its old value";
  let description = [{
    ```mlir
    %old = kdsl.atomic_cas %p, %expected, %v acq_rel device : !kdsl.ptr<global>, i32
    ```
  }];
  let results = (outs Kdsl_Number:$result);
  let assemblyFormat =
      "$address `,` $expected `,` $value" # suffix # "type($value)";
}

def Kdsl_AtomicLoadOp : Kdsl_AtomicOp<"atomic_load", (ins)> {
  let summary = "Reads a cell atomically";
  let description = [{
    ```mlir
    %v = kdsl.atomic_load %p acquire device : !kdsl.ptr<global>, i32
    ```
  }];
  let results = (outs Kdsl_Number:$result);
  let assemblyFormat = "$address" # suffix # "type($result)";
}

def Kdsl_AtomicStoreOp : Kdsl_AtomicOp<"atomic_store", (ins Kdsl_Number:$value)> {
  let summary = "Writes a cell atomically";
  let description = [{
    ```mlir
    kdsl.atomic_store %p, %v release device : !kdsl.ptr<global>, i32
    ```
  }];
  let assemblyFormat = "$address `,` $value" # suffix # "type($value)";
}

//===----------------------------------------------------------------------===//
// Arithmetic that upstream lacks
//===----------------------------------------------------------------------===//

class Kdsl_DivisionOp<string mnemonic>
    : Kdsl_Op<mnemonic, [Pure, AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let description = [{
    Defined for all operands: a zero divisor gives 0, and overflow wraps.

    ```mlir
    %r = kdsl.}] # mnemonic # [{ signed %a, %b : i32
    ```
  }];
  let arguments = (ins Kdsl_Signedness:$signedness, Kdsl_Integer:$lhs,
                       Kdsl_Integer:$rhs);
  let results = (outs Kdsl_Integer:$result);
  let assemblyFormat = "$signedness $lhs `,` $rhs attr-dict `:` type($lhs)";
  let hasFolder = 1;
}

def Kdsl_FloorDivOp : Kdsl_DivisionOp<"floordiv"> {
  let summary = "Integer division that rounds down";
}

def Kdsl_ModOp : Kdsl_DivisionOp<"mod"> {
  let summary = "Integer remainder with the divisor's sign";
}

def Kdsl_FractionalPowerOp : Kdsl_Op<"fractional_power", [Pure]> {
  let summary = "Says that a power of integers is a fraction, and so gives 0";
  let description = [{
    The result is `condition`. The checker reports where it is true.

    ```mlir
    %r = kdsl.fractional_power %is_negative
    ```
  }];
  let arguments = (ins I1:$condition);
  let results = (outs I1:$result);
  let assemblyFormat = "$condition attr-dict";
  let hasFolder = 1;
}

def Kdsl_FloatToIntOp : Kdsl_Op<"float_to_int", [Pure]> {
  let summary = "Rounds toward zero and saturates; NaN gives 0";
  let description = [{
    ```mlir
    %r = kdsl.float_to_int signed %x : f32 to i32
    ```
  }];
  let arguments = (ins Kdsl_Signedness:$signedness, Kdsl_Float:$value);
  let results = (outs Kdsl_Integer:$result);
  let assemblyFormat =
      "$signedness $value attr-dict `:` type($value) `to` type($result)";
  let hasFolder = 1;
}

def Kdsl_BitReverseOp : Kdsl_Op<"bitreverse",
    [Pure, SameOperandsAndResultType] # ElementwiseMappable.traits> {
  let summary = "An integer's bits in the opposite order";
  let description = Kdsl_Example<"%r = kdsl.bitreverse %x : i32">.text;
  let arguments = (ins SignlessIntegerLike:$value);
  let results = (outs SignlessIntegerLike:$result);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Kdsl_MathOp : Kdsl_Op<"math", [Pure, SameOperandsAndResultType]> {
  let summary = "A C math function that the `math` dialect does not have";
  let description = [{
    ```mlir
    %r = kdsl.math hypot %x, %y : f32
    ```
  }];
  let arguments = (ins Kdsl_MathFunction:$function,
                       Variadic<AnyTypeOf<[F32, F64]>>:$arguments);
  let results = (outs AnyTypeOf<[F32, F64]>:$result);
  let assemblyFormat = "$function $arguments attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Kdsl_AssemblyOp : Kdsl_Op<"asm", [Pure, Kdsl_Uniformity<"Varying">]> {
  let summary = "Instructions of a GPU that compute one number";
  let description = [{
    `text` and `constraints` are those of LLVM's inline assembly. The
    instructions touch no memory, and no other lane.

    ```mlir
    %r = kdsl.asm "ex2.approx.f32 $0, $1;", "=f,f" (%x) : (f32) -> f32
    ```
  }];
  let arguments = (ins StrAttr:$text, StrAttr:$constraints,
                       Variadic<Kdsl_Number>:$arguments);
  let results = (outs Kdsl_Number:$result);
  let assemblyFormat = [{
    $text `,` $constraints ` ` `(` $arguments `)` attr-dict `:`
    functional-type($arguments, $result)
  }];
}

//===----------------------------------------------------------------------===//
// Reports to the host
//===----------------------------------------------------------------------===//

def Kdsl_PrintOp : Kdsl_Op<"print", [Kdsl_ReportsToHost, MemoryEffects<[MemWrite]>]> {
  let summary = "Has the host print text";
  let description = [{
    Each directive in `format` takes one value: `%d` a signed integer, `%u` an
    unsigned one, `%b` an `i1` and `%f` a float, which prints as in Python.
    `%+f` always shows the sign, and `%%` is a percent sign. One of Python's
    format specifications may come first, as in `%{8.3f}f`. No newline is added.

    ```mlir
    kdsl.print "x[%d] = %f\0A", %i, %x : i64, f32
    ```
  }];
  let arguments = (ins StrAttr:$format, Variadic<Kdsl_Scalar>:$values);
  let assemblyFormat = "$format (`,` $values^ `:` type($values))? attr-dict";
  let hasVerifier = 1;
}

def Kdsl_AssertOp : Kdsl_Op<"assert",
    [Kdsl_ExitOpInterface, Kdsl_ReportsToHost,
     MemoryEffects<[MemWrite, MemWrite<Kdsl_LaneResource>]>]> {
  let summary = "Fails the launch unless a condition holds";
  let description = [{
    An item whose condition is false reports its ids, the op's location and a
    message, formatted as by `kdsl.print`, and then exits. With `bounds`, it is
    made only where indices are checked.

    ```mlir
    kdsl.assert %holds, "%d is too large", %n : i32
    ```
  }];
  let extraClassDeclaration = "static bool alwaysExits() { return false; }";
  let arguments = (ins I1:$condition, StrAttr:$format,
                       Variadic<Kdsl_Scalar>:$values, UnitAttr:$bounds);
  let assemblyFormat =
      "(`bounds` $bounds^)? $condition `,` $format (`,` $values^ `:` type($values))? attr-dict";
  let hasVerifier = 1;
}

include "kdsl/Dialect/HostOps.td"
include "kdsl/Dialect/MatrixOps.td"
include "kdsl/Dialect/CopyOps.td"
include "kdsl/Dialect/HopperOps.td"

#endif // KDSL_DIALECT_OPS_TD
