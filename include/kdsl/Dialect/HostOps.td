// What only the CPU target can do.

#ifndef KDSL_DIALECT_HOSTOPS_TD
#define KDSL_DIALECT_HOSTOPS_TD

def Kdsl_HostCallOp : Kdsl_Op<"host_call",
    [Kdsl_ReportsToHost,
     MemoryEffects<[MemRead, MemWrite, MemWrite<Kdsl_LaneResource>]>]> {
  let summary = "Calls a C function of the host";
  let description = [{
    Each active item calls the function at the address `function`, in the order
    of the lanes. With `per_wave`, only the first active lane calls; it can pass
    a `kdsl.ballot` to say who else is there. Pointers to global and shared
    memory arrive as the host's pointers. The function must not throw, nor
    change what the kernel has stored.

    ```mlir
    kdsl.host_call %f(%address, %item) : !kdsl.ptr<shared>, i64
    ```
  }];
  let arguments = (ins I64:$function,
                       Variadic<AnyTypeOf<[I32, I64, F32, F64,
                                           Kdsl_Pointer]>>:$arguments,
                       UnitAttr:$per_wave);
  let assemblyFormat = [{
    (`per_wave` $per_wave^)? $function `(` $arguments `)` attr-dict
    (`:` type($arguments)^)?
  }];
}

def Kdsl_CheckIndexOp : Kdsl_Op<"check_index",
    [Kdsl_ReportsToHost, MemoryEffects<[MemWrite]>]> {
  let summary = "Ends the launch unless an index is within its extent";
  let description = [{
    A negative index counts from the end. At the first active item whose index
    is outside, the group stops for good, and the launch fails with `format`,
    which takes the index and the extent. No item goes on, so this costs far
    less than a `kdsl.assert`. `site` is the op's number among the reports.

    ```mlir
    kdsl.check_index %i of %n, "index %d is not below %d" site 0
    ```
  }];
  let arguments = (ins I64:$index, I64:$extent, StrAttr:$format, I32Attr:$site);
  let assemblyFormat = "$index `of` $extent `,` $format `site` $site attr-dict";
}

def Kdsl_ProgressOp : Kdsl_Op<"progress",
    [Kdsl_ReportsToHost, MemoryEffects<[MemWrite]>]> {
  let summary = "Says that a loop which may be waiting has changed something";
  let description = [{
    It counts if `condition` holds for any active item. See `kdsl.idle`.

    ```mlir
    kdsl.progress %has_changed
    ```
  }];
  let arguments = (ins I1:$condition);
  let assemblyFormat = "$condition attr-dict";
}

def Kdsl_IdleOp : Kdsl_Op<"idle",
    [Kdsl_ReportsToHost, MemoryEffects<[MemWrite]>]> {
  let summary = "Ends a turn of a loop that may be waiting";
  let description = [{
    After many turns with no `kdsl.progress`, other groups get to run. If none
    of them can change anything either, the launch fails with a deadlock. `site`
    is the op's number among the reports.

    ```mlir
    kdsl.idle site 0
    ```
  }];
  let arguments = (ins I32Attr:$site);
  let assemblyFormat = "`site` $site attr-dict";
}

#endif // KDSL_DIALECT_HOSTOPS_TD
