// What `sm_90a` has, for `kdsl-lower-matrices` to build pipelines and products on.

#ifndef KDSL_DIALECT_HOPPEROPS_TD
#define KDSL_DIALECT_HOPPEROPS_TD

def Kdsl_SplitRolesOp : Kdsl_WaveOp<"split_roles", [Kdsl_Uniformity<"Group">]> {
  let summary = "Whether the thread is of the copier, and is no item";
  let description = [{
    A kernel with `kdsl.tensor_maps` has one more wave than its items fill. This
    *copier* fetches tiles while they compute, which is known as warp
    specialisation. It has a lane's id and no other, and takes no part in
    `kdsl.barrier`. Only here do all meet. Each arm of the branch on the result
    starts with `kdsl.enter_role`.

    ```mlir
    %is_copier = kdsl.split_roles
    ```
  }];
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

def Kdsl_EnterRoleOp : Kdsl_WaveOp<"enter_role"> {
  let summary = "Hands the copier's spare registers to the items";
  let description = Kdsl_Example<"kdsl.enter_role copier">.text;
  let arguments = (ins UnitAttr:$copier);
  let assemblyFormat = "(`copier` $copier^)? attr-dict";
}

def Kdsl_InitMbarrierOp : Kdsl_MeetingOp<"mbarrier.init"> {
  let summary = "Makes 8 bytes of shared memory a barrier that waves can arrive at without waiting";
  let description = [{
    A *phase* of the barrier ends when `count` waves have arrived, and all copies
    that name it are done. Stands before `kdsl.split_roles`.

    ```mlir
    kdsl.mbarrier.init %barrier count 8
    ```
  }];
  let arguments = (ins Kdsl_PointerTo<"Shared">:$barrier, I32Attr:$count);
  let assemblyFormat = "$barrier `count` $count attr-dict";
}

def Kdsl_ArriveOp : Kdsl_MeetingOp<"mbarrier.arrive"> {
  let summary = "The whole wave arrives once, after its earlier accesses";
  let description = Kdsl_Example<"kdsl.mbarrier.arrive %barrier">.text;
  let arguments = (ins Kdsl_PointerTo<"Shared">:$barrier);
  let assemblyFormat = "$barrier attr-dict";
}

def Kdsl_AwaitOp : Kdsl_MeetingOp<"mbarrier.wait"> {
  let summary = "Waits while the number of the barrier's phase has this lowest bit";
  let description = Kdsl_Example<"kdsl.mbarrier.wait %barrier parity %bit">.text;
  let arguments = (ins Kdsl_PointerTo<"Shared">:$barrier, I32:$parity);
  let assemblyFormat = "$barrier `parity` $parity attr-dict";
}

def Kdsl_AsyncFenceOp : Kdsl_MeetingOp<"async_fence"> {
  let summary = "Orders the item's accesses to a space before later ones by TMA or wgmma";
  let description = Kdsl_Example<"kdsl.async_fence shared">.text;
  let arguments = (ins Kdsl_Space:$space);
  let assemblyFormat = "$space attr-dict";
}

def Kdsl_HasTensorMapOp : Kdsl_Op<"has_tensor_map", [Pure]> {
  let summary = "Whether the launch could make this one of the `kdsl.tensor_maps`";
  let description = Kdsl_Example<"%r = kdsl.has_tensor_map 0">.text;
  let arguments = (ins I32Attr:$map);
  let results = (outs I1:$result);
  let assemblyFormat = "$map attr-dict";
}

def Kdsl_CopyBoxOp : Kdsl_MeetingOp<"copy_box"> {
  let summary = "The whole wave starts one copy by TMA";
  let description = [{
    Copies the tensor map's box at these four coordinates, with zeros for what
    lies outside. The barrier's phase does not end before it is done.

    ```mlir
    kdsl.copy_box 0[%x, %y, %z, %w] to %target, 16384 bytes signal %barrier
    ```
  }];
  let arguments = (ins I32Attr:$map, I32:$x, I32:$y, I32:$z, I32:$w,
                       Kdsl_PointerTo<"Shared">:$target, I32Attr:$bytes,
                       Kdsl_PointerTo<"Shared">:$barrier);
  let assemblyFormat = [{
    $map `[` $x `,` $y `,` $z `,` $w `]` `to` $target `,` $bytes `bytes`
    `signal` $barrier attr-dict
  }];
}

def Kdsl_Sum : AnyTypeOf<[I32, F32]>;

def Kdsl_WarpgroupMmaOp : Kdsl_MeetingOp<"warpgroup.mma", [AttrSizedOperandSegments]> {
  let summary = "Four waves start a chain of wgmma instructions";
  let description = [{
    There is one instruction for each of `right_steps`. A factor in shared memory
    has an address, and for each instruction a matrix descriptor, to which that
    address is added. Otherwise the left factor is four words for each. Without
    `sums`, the chain starts from zero. Until `kdsl.warpgroup.wait`, the results
    may only be the sums of another chain.

    ```mlir
    %d:4 = kdsl.warpgroup.mma "m64n8k16.f32.f16.f16" (%a0, %a1, %a2, %a3) %b
             {right_steps = array<i64: 0x4000004000000000>} -> f32, f32, f32, f32
    ```
  }];
  let arguments = (ins StrAttr:$instruction, Variadic<I32>:$left_words,
                       Optional<Kdsl_PointerTo<"Shared">>:$left,
                       Kdsl_PointerTo<"Shared">:$right, Variadic<Kdsl_Sum>:$sums,
                       OptionalAttr<DenseI64ArrayAttr>:$left_steps,
                       DenseI64ArrayAttr:$right_steps,
                       UnitAttr:$left_transposed, UnitAttr:$right_transposed);
  let results = (outs Variadic<Kdsl_Sum>:$results);
  let assemblyFormat = [{
    $instruction (` ` `(` $left_words^ `)`)? (`shared` $left^ `,`)? $right
    (`plus` $sums^ `:` type($sums))? attr-dict `->` type($results)
  }];
  let hasVerifier = 1;
}

def Kdsl_WarpgroupWaitOp : Kdsl_MeetingOp<"warpgroup.wait",
    [TypesMatchWith<"the results have the types of the sums", "sums", "results",
                    "$_self", "::llvm::equal">]> {
  let summary = "Waits for all but the latest `pending` chains, and gives their sums back";
  let description = Kdsl_Example<"%r:2 = kdsl.warpgroup.wait 0 (%d0, %d1 : f32, f32)">.text;
  let arguments = (ins I32Attr:$pending, Variadic<Kdsl_Sum>:$sums);
  let results = (outs Variadic<Kdsl_Sum>:$results);
  let assemblyFormat = "$pending (` ` `(` $sums^ `:` type($sums) `)`)? attr-dict";
}

#endif // KDSL_DIALECT_HOPPEROPS_TD
