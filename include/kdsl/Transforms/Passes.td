// Passes from the kdsl dialect to the kdsl dialect, for every target.

#ifndef KDSL_TRANSFORMS_PASSES_TD
#define KDSL_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class Kdsl_KernelPass<string flag> : Pass<flag, "::mlir::func::FuncOp">;

def UnblockLocks : Kdsl_KernelPass<"kdsl-unblock-locks"> {
  let summary = "Lets the lanes of one wave contend for a spin lock";
  let description = [{
    A lane that leaves a loop waits for the rest of its wave, so one that has
    won a lock would never get to release it. This pass finds each loop that
    repeats one atomic until its result changes, where later code of the same
    block writes the cell. That code, up to the last such write, moves into the
    loop, which the whole wave then repeats until every lane is through.

    Needs to run first. Does not move a barrier, a wave operation or a matrix,
    whose meaning would change. Leaves a `kdsl.ballot` as such a loop's test.
  }];
}

def LowerMatrices : Kdsl_KernelPass<"kdsl-lower-matrices"> {
  let summary = "Spreads each matrix over the group's items";
  let description = [{
    First it refuses matrix ops that only some items may reach, or whose bodies
    depend on the item that runs them. Then it chooses which item holds which
    element, starting from what the chip's matrix instructions need. Tiles, and
    elements that must change hands, go through one shared array, swizzled so
    that its accesses have no bank conflicts.

    On `sm_90a` it copies the part of the kernel that decides which tiles are
    read, for one more wave to run ahead of the items and fetch them by TMA.

    Needs `kdsl.group_size`, and to run before the checks. Leaves scalars, accesses,
    barriers, permutes, and the ops for a chip's matrix instructions and copies.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"cpu\"", "The chip to compile for">,
    Option<"maxSharedBytes", "max-shared-bytes", "uint64_t", "65536",
           "The limit for a group's shared arrays">,
    Option<"checksBounds", "checks-bounds", "bool", "false",
           "Whether a bad index will end an item, which wgmma cannot bear">
  ];
  let dependentDialects = ["::kdsl::ir::KdslDialect"];
}

def CheckMemory : Kdsl_KernelPass<"kdsl-check-memory"> {
  let summary = "Refuses a kernel whose arrays do not fit the target";
  let description = [{
    Adds up the shared arrays and the local arrays, with their alignment. The
    error gives the amount and the limit, at the first array that does not fit.

    Needs nothing, and changes nothing.
  }];
  let options = [
    Option<"maxSharedBytes", "max-shared-bytes", "uint64_t", "65536",
           "The limit for a group's shared arrays">,
    Option<"maxLocalBytes", "max-local-bytes", "uint64_t", "65536",
           "The limit for an item's local arrays">
  ];
}

def CheckBounds : Kdsl_KernelPass<"kdsl-check-bounds"> {
  let summary = "Asserts that every index is within its extent";
  let description = [{
    Puts a check for each axis before each `kdsl.element` and `kdsl.position`.
    Its message says "out of bounds", with the array, the axis, the index and
    the extent. There is none where the ranges, an enclosing condition or an
    earlier check show that the index is inside.

    Needs to run first, while each index still stands under the conditions that
    guard it in the source. Leaves `kdsl.assert`, or `kdsl.check_index`.
  }];
  let options = [
    Option<"endsLaunch", "ends-launch", "bool", "false",
           "Whether to use `kdsl.check_index`, which only the CPU target takes">,
    Option<"trusted", "trusted", "std::string", "\"\"",
           "A folder whose kernels need no checks but in what they call outside it">
  ];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def BindWorkDim : Kdsl_KernelPass<"kdsl-bind-work-dim"> {
  let summary = "Turns `kdsl.work_dim` into a parameter";
  let description = [{
    Appends an `i32` parameter with the attribute `kdsl.work_dim`, if the kernel
    asks how many dimensions its launch named.

    Needs to run before the report buffer is appended. Leaves no
    `kdsl.work_dim`.
  }];
}

def Instrument : Kdsl_KernelPass<"kdsl-instrument"> {
  let summary = "Tells the checker all that a kernel does";
  let description = [{
    Appends a pointer to the table in `CheckHooks.h` as a parameter, and calls
    a hook at each access, barrier, fence and exit, and where an index is out of
    bounds or negative, a divisor is zero or a power is a fraction. An access out
    of bounds is skipped, and reads zero. The parameter's attribute
    `kdsl.check_sites` lists the place and the array of each site.

    Needs the kernel as the front end made it, since an optimisation may remove
    a faulty access. Leaves `kdsl.host_call`, which only the CPU target takes.
  }];
  let dependentDialects = ["::kdsl::ir::KdslDialect", "::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect"];
}

def LowerReports : Kdsl_KernelPass<"kdsl-lower-reports"> {
  let summary = "Turns `print` and `assert` into records in a buffer";
  let description = [{
    Appends a pointer to the report buffer as the last parameter, if the kernel
    prints or has an assertion that may fail. The parameter's attribute
    `kdsl.report_sites` lists the format, the types and the place of each site.
    A failed assertion has room of its own, which no amount of printing fills.

    Needs `kdsl-bind-work-dim` to have run. Leaves no `kdsl.print` or
    `kdsl.assert`, but atomics, stores, ids and `kdsl.exit`.
  }];
  let options = [
    Option<"checksBounds", "checks-bounds", "bool", "false",
           "Keep the assertions that have `bounds`">
  ];
}

def BindSharedBytes : Kdsl_KernelPass<"kdsl-bind-shared-bytes"> {
  let summary = "Turns `kdsl.shared_bytes` into a parameter";
  let description = [{
    Appends an `i32` parameter, if the kernel has that op.

    Needs the report buffer to have been appended. Leaves no
    `kdsl.shared_bytes`.
  }];
}

def LowerGridBarriers : Kdsl_KernelPass<"kdsl-lower-grid-barriers"> {
  let summary = "Builds grid barriers from a counter in global memory";
  let description = [{
    Appends a pointer to one word of 64 bits, which counts the items that have
    arrived, those that have ended, and the barriers that have opened. Whoever
    completes the count opens the barrier. Where groups stay whole, one item
    acts for its group; otherwise one lane acts for each wave.

    Needs `kdsl-bind-shared-bytes` to have run, and no `kdsl.assert`. Leaves
    barriers, atomics and a loop for each `kdsl.grid_barrier`.
  }];
}

def WatchWaits : Kdsl_KernelPass<"kdsl-watch-waits"> {
  let summary = "Lets the CPU tell a deadlock from a long wait";
  let description = [{
    A loop may be waiting if its end depends on an atomic, or on a load from an
    address that it does not change. Such a loop makes progress when it changes
    memory, or a variable on which its end or its effects depend. A loop that
    counts always does, and is left alone. So is one with an atomic of system
    scope, which may be waiting for the host.

    Needs structured control flow. Leaves `kdsl.progress` and `kdsl.idle`, which
    only the CPU target takes.
  }];
}

def ExpandFloat8 : Kdsl_KernelPass<"kdsl-expand-float8"> {
  let summary = "Keeps 8-bit floats as bytes, and converts them by arithmetic";
  let description = [{
    A conversion to such a type rounds to nearest even, and gives the greatest
    finite value where it would overflow. Chips disagree on these formats, so
    no instruction of theirs is used.

    Needs no `kdsl.print` or `kdsl.assert`, and no arithmetic on 8-bit floats.
    Leaves `i8` in their place.
  }];
}

def LowerElements : Kdsl_KernelPass<"kdsl-lower-elements"> {
  let summary = "Turns indices into address arithmetic";
  let description = [{
    A negative index has its extent added by a `select`, unless the range
    analysis rules that out. The arithmetic is `nsw`, since an element's address
    does not overflow, and has 32 bits where `kdsl.small_launch` allows.

    Needs any bounds checks to be in place. Leaves `kdsl.offset` for each
    `kdsl.element`, no `kdsl.position`, and a range on each parameter that is an extent.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def NarrowIntegers : Kdsl_KernelPass<"kdsl-narrow-integers"> {
  let summary = "Computes in 32 bits what the range analysis shows to fit";
  let description = [{
    A GPU needs two registers and at least two instructions for each 64-bit
    operation. This pass narrows arithmetic, comparisons and the variables of
    loops and branches. It also replaces integers that can have only one value,
    marks arithmetic that cannot overflow, makes divisions unsigned, and notes
    each access's `kdsl.alignment`, by which LLVM merges neighbouring ones.

    Needs no `kdsl.element`, whose addresses it cannot follow.
  }];
}

def ExpandDivision : Kdsl_KernelPass<"kdsl-expand-division"> {
  let summary = "Builds Python's `//` and `%` from truncating division";
  let description = [{
    No division that it emits is undefined, whatever the operands. A constant
    divisor needs no guard, and a power of two becomes a shift or a mask.

    Needs nothing. Leaves no `kdsl.floordiv`, `kdsl.mod` or
    `kdsl.fractional_power`.
  }];
}

def KeepSubnormals : Kdsl_KernelPass<"kdsl-keep-subnormals"> {
  let summary = "Adds tiny `float32` values atomically by a loop";
  let description = [{
    Most GPUs' atomic addition to global memory flushes subnormal numbers to
    zero. It keeps only the addends for which that makes no difference, and the
    others take a compare-and-swap loop.

    Needs the wave operations to have their masks, since the branch is none of
    the program's. Leaves an `scf.if` round each such addition.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect", "::mlir::scf::SCFDialect"];
}

def SeparateLoops : Kdsl_KernelPass<"kdsl-separate-loops"> {
  let summary = "Keeps LLVM from merging or splitting loops in which lanes part";
  let description = [{
    LLVM makes one loop of two that begin at the same instruction. On AMD, the
    lanes that leave the inner loop first then no longer wait for the others,
    and come to a barrier or a wave operation of the outer loop alone. It also
    makes two loops of one whose branches go back to its start separately. The
    lanes that `continue` then run ahead of the others.

    Needs structured control flow. Leaves a `kdsl.lockstep`, which costs no
    instruction there, at the start of each such outer loop, and at the end of
    each loop that has both a divergent branch and an op where lanes meet.
  }];
}

def OrderExits : Kdsl_KernelPass<"kdsl-order-exits"> {
  let summary = "Keeps what an item does before it exits ahead of later barriers";
  let description = [{
    A block that ends in a return does not lead to the next barrier. On AMD,
    LLVM may therefore run it last, when the wave's other lanes have passed that
    barrier.

    Needs structured control flow. In a kernel with a barrier, leaves each
    `kdsl.exit` under the item's own bit of a vote, which LLVM cannot tell is
    always set. An exit that is all of a top-level branch has nothing to order,
    and stays as it is.
  }];
}

def LowerWaves : Kdsl_KernelPass<"kdsl-lower-waves"> {
  let summary = "Gives each wave operation its active lanes as a mask";
  let description = [{
    A GPU's own idea of the active lanes is not the language's: NVIDIA does not
    promise that lanes reconverge, and on AMD, LLVM may move a block out of its
    loop, so that lanes of different iterations run it together. This pass
    instead takes a vote wherever lanes may part on their way to a wave
    operation, and carries the result as an ordinary value. While a wave is
    known to be full, it needs none.

    Needs structured control flow, and no `kdsl.assert`. Leaves `kdsl.lanes` ops
    for the other wave operations, `kdsl.wavebarrier` and `kdsl.lockstep`.
  }];
  let options = [
    Option<"canWriteLanes", "can-write-lanes", "bool", "false",
           "Whether the target has `kdsl.lanes.write`, and reads with a fallback">
  ];
}

def SplitInductions : Kdsl_KernelPass<"kdsl-split-inductions"> {
  let summary = "Counts from zero in loops where only the start differs by lane";
  let description = [{
    A variable that starts at a varying value and moves by uniform steps, as in
    a grid-stride loop, becomes its start plus a uniform counter. A vectoriser
    then carries one scalar, and still sees that the lanes are consecutive.

    Needs structured control flow. Leaves the same loops.
  }];
}

def PairLanes : Kdsl_KernelPass<"kdsl-pair-lanes"> {
  let summary = "Runs a wave of 64 lanes as 32 threads";
  let description = [{
    Thread `t` of a warp stands for the lanes `t` and `t + 32`, and the warp
    takes every branch together. The kernel is then launched with one row of 32
    threads for each wave, and gets the group's true shape in three more `i32`
    parameters. A kernel that cannot observe its waves only has its wave size
    changed.

    Needs no `kdsl.print` or `kdsl.assert`. Leaves a kernel of 32 lanes, whose
    only wave operations are `kdsl.lanes` ops among all of them.
  }];
  let dependentDialects = ["::mlir::ub::UBDialect"];
}

#endif // KDSL_TRANSFORMS_PASSES_TD
