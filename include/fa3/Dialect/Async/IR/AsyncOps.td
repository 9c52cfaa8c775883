//===- AsyncOps.td -----------------------------------------*- tablegen -*-===//
//
// The `fa3_async` dialect: roles that run concurrently, and the ops with which
// they synchronize.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ASYNC_IR_ASYNCOPS_TD
#define FA3_DIALECT_ASYNC_IR_ASYNCOPS_TD

include "fa3/Dialect/Tile/IR/TileBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Async_Dialect : Dialect {
  let name = "fa3_async";
  let cppNamespace = "::mlir::fa3::async";
  let summary = "Warp-specialized programs on tiles (internal)";
  let description = [{
    This dialect adds concurrency to a `fa3_tile` program, whose terms it
    shares. Five kinds of work overlap on Hopper, and each has its own ops:

    - Loads overlap computation. The producer `produce`s tiles into rings, and
      the consumers `acquire` and `release` them. They can also fill a ring for
      each other, with `publish`.
    - A consumer's MMAs overlap its own vector work, between `mma_start` and
      `mma_wait`.
    - One consumer's MMAs overlap another's vector work. `turn_wait` and
      `turn_pass` keep the consumers out of step, which is FlashAttention-3's
      ping-pong.
    - Additions to global memory, which may wait for other blocks, overlap all of
      that. The consumers `publish` tiles, and writers `drain` them.
    - Or the writers `widen` tiles of 8-bit floats, between the producer and the
      consumers.

    `--fa3-lower-rings` replaces the ring ops with `nvgpu` mbarriers and TMA
    copies. The last group of ops in this file supplies what `nvgpu` lacks.

    ### Rationale

    **Why all consumers share one region.** A tile keeps its full shape, and its
    layout gives each consumer its part. No pass has to partition data, and the
    number of consumers is only an attribute.

    **Why ring ops name no slot or phase.** Tiles pass through a ring in order,
    so both follow from how many tiles have passed. Passes can move and clone
    these ops without updating counters, which are added once, at the end.

    **Why writers go round robin.** An ordered addition waits for its turn, for
    the copy to end, and for a release to reach the other blocks. Together those
    take longer than the consumers need for the next tile. So each of three warps
    sees every third tile through, and holds the slot only while TMA reads it.

    **Why a pending accumulator has its own type.** The registers of a running
    wgmma must not be touched. `!fa3_async.pending` is not a tensor, so IR that
    uses an accumulator before its wait does not verify.

    **Why a wait names its MMA.** The hardware waits until at most N MMAs are in
    flight, and N changes whenever a start or a wait moves. `mma_wait` takes an
    SSA value instead, and must be in the block of its start, so that N can be
    counted when it is lowered.
  }];
  let dependentDialects = ["::mlir::fa3::tile::TileDialect"];
  let useDefaultTypePrinterParser = 1;
}

def Async_PendingType : TypeDef<Async_Dialect, "Pending"> {
  let mnemonic = "pending";
  let summary = "An accumulator that the tensor cores are still writing";
  let parameters = (ins "RankedTensorType":$tile);
  let assemblyFormat = "`<` $tile `>`";
  let genVerifyDecl = 1;
}

def Async_SharedTile : ConfinedType<Tile_Any,
    [CPred<"tile::getLayout<tile::SharedAttr>($_self)">],
    "tile with a shared layout", "::mlir::RankedTensorType">;
def Async_RegisterTile : ConfinedType<Tile_Any,
    [CPred<"isSavable($_self)">], "tile of f32 in registers, or packed operand",
    "::mlir::RankedTensorType">;
def Async_SharedBytes : ConfinedType<MemRefRankOf<[I8], [1]>,
    [HasStaticShapePred], "static memref of bytes", "::mlir::MemRefType">;
def Async_TensorMap : Type<
    CPred<"::llvm::isa<::mlir::nvgpu::TensorMapDescriptorType>($_self)">,
    "TMA descriptor", "::mlir::nvgpu::TensorMapDescriptorType">;
def Async_Barriers : Type<
    CPred<"::llvm::isa<::mlir::nvgpu::MBarrierGroupType>($_self)">,
    "group of mbarriers", "::mlir::nvgpu::MBarrierGroupType">;

class Async_Op<string mnemonic, list<Trait> traits = []>
    : Op<Async_Dialect, mnemonic, traits> {
  let assemblyFormat = "attr-dict";
}

def Async_InProducer : NativeOpTrait<"InProducer"> {
  let cppNamespace = Async_Dialect.cppNamespace;
}
def Async_InConsumers : NativeOpTrait<"InConsumers"> {
  let cppNamespace = Async_Dialect.cppNamespace;
}

def Async_InWriters : NativeOpTrait<"InWriters"> {
  let cppNamespace = Async_Dialect.cppNamespace;
}

class Async_SlotOfRing<string slot> : TypesMatchWith<
    "the tile is a slot of the ring", "ring", slot,
    "::llvm::cast<tile::RingType>($_self).getSlot()">;
defvar pendingTile = "::llvm::cast<PendingType>($_self).getTile()";

//===----------------------------------------------------------------------===//
// Roles
//===----------------------------------------------------------------------===//

def Async_RolesOp : Async_Op<"roles", [
    NoTerminator, SingleBlock, NoRegionArguments]> {
  let summary = "Runs a producer and several consumers concurrently";
  let description = [{
    One thread of the first warpgroup runs `producer`. Each of `count` more
    warpgroups runs `consumers` on its 64 rows of every tile. With `by_columns`,
    tiles have just 64 rows. Each of two consumers then has half of the columns of a
    wide tile and all of any other that it computes, which only the first stores. Two
    consumers that are `divided` also have the same 64 rows, but each has tiles and stores of its own. If there are
    `writers`, one thread in each of the first warpgroup's other three warps runs
    them, or all threads if they widen. A producer that has a `copy_lines` is run by the
    whole warpgroup, which then has no writers. The register counts are per thread.
    Nothing may follow the op in its block.
  }];
  let arguments = (ins I32Attr:$producer_registers, I32Attr:$count,
                       I32Attr:$consumer_registers, UnitAttr:$by_columns,
                       UnitAttr:$divided);
  let regions = (region SizedRegion<1>:$producer, SizedRegion<1>:$consumers,
                        MaxSizedRegion<1>:$writers);
  let assemblyFormat = ?;
  // A generated parser holds regions where MLIR cannot clean up after a syntax
  // error, and then writes to freed memory if they resolved a forward reference.
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    bool haveSameRows() { return getByColumns() || getDivided(); }
    bool isProducerWide();
    bool areWritersWide();
  }];
}

def Async_ConsumerIdOp : Async_Op<"consumer_id", [
    NoMemoryEffect, Async_InConsumers]> {
  let summary = "The number of this consumer, from 0";
  let results = (outs Index:$result);
}

def Async_WriterIdOp : Async_Op<"writer_id", [NoMemoryEffect, Async_InWriters]> {
  let summary = "The number of this writer, from 0";
  let results = (outs Index:$result);
}

def Async_LeaderOp : Async_Op<"leader", [NoMemoryEffect]> {
  let summary = "True in one thread of a role or, outside roles, of the block";
  let results = (outs I1:$result);
  let arguments = (ins UnitAttr:$of_block);
  let assemblyFormat = "(`of_block` $of_block^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// Rings
//===----------------------------------------------------------------------===//

def Async_ProduceOp : Async_Op<"produce", [
    Async_InProducer, AttrSizedOperandSegments]> {
  let summary = "Starts to load a tile into a ring's next slot";
  let description = [{
    Waits until all consumers have released the slot's last tile. The tile is
    that of `fa3_tile.load`. If it is `multicast`, so must all of the ring's be,
    and the consumers are those of both blocks.
  }];
  let arguments = !con(
      (ins Tile_RingType:$ring, AnyMemRef:$source, Variadic<Index>:$indices), Tile_Lines,
      (ins UnitAttr:$multicast));
  let assemblyFormat = !strconcat(
      "$ring `,`", Tile_LinesFormat, "(`multicast` $multicast^)?",
      "attr-dict `:` qualified(type($ring)) `,` type($source)");
  let hasVerifier = 1;
}

def Async_PublishOp : Async_Op<"publish", [Async_InConsumers]> {
  let summary = "Writes this consumer's rows of a tile to a ring's next slot";
  let description = [{
    Waits until the slot's last tile has been released or drained. The slot is full
    once all consumers have published.
  }];
  let arguments = (ins Tile_RingType:$ring, Tile_Float:$value);
  let assemblyFormat = [{
    $ring `,` $value attr-dict `:` qualified(type($ring)) `,` type($value)
  }];
  let hasVerifier = 1;
}

def Async_DrainOp : Async_Op<"drain", [Async_InWriters, AttrSizedOperandSegments]> {
  let summary = "Adds a ring's next tile to global memory, and frees its slot";
  let description = [{
    The addition is that of `fa3_tile.accumulate`. Writer n takes the tiles n, n + 3
    and so on, and passes over the others.
  }];
  let arguments = !con(
      (ins Tile_RingType:$ring, Arg<MemRefOf<[F32]>, "", [MemRead, MemWrite]>:$dest,
           Variadic<Index>:$indices, DenseI64ArrayAttr:$dims),
      Tile_Turn);
  let assemblyFormat = !strconcat(
      "$ring `,` $dest `[` $indices `]` `dims` $dims", Tile_TurnFormat,
      "attr-dict `:` qualified(type($ring)) `,` type($dest)");
  let hasVerifier = 1;
}

def Async_WidenOp : Async_Op<"widen", [Async_InWriters]> {
  let summary = "Extends a ring's next tile into the next slot of another";
  let description = [{
    Each writer does a third of every tile. No other op fills `to`, or empties `from`.
  }];
  let arguments = (ins Tile_RingType:$from, Tile_RingType:$to);
  let assemblyFormat = [{
    $from `to` $to attr-dict `:` qualified(type($from)) `to` qualified(type($to))
  }];
  let hasVerifier = 1;
}

def Async_AcquireOp : Async_Op<"acquire", [
    Async_InConsumers, Async_SlotOfRing<"result">]> {
  let summary = "Waits for a ring's next tile, which is valid until released";
  let description = [{
    The result is the slot itself and not a copy. Every consumer acquires every
    tile, and the producer can refill the slot once all have released it.
  }];
  let arguments = (ins Tile_RingType:$ring);
  let results = (outs Async_SharedTile:$result);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring))";
}

def Async_ReleaseOp : Async_Op<"release", [Async_InConsumers]> {
  let summary = "Gives an acquired tile's slot back to the producer";
  let arguments = (ins Async_SharedTile:$slot);
  let assemblyFormat = "$slot attr-dict `:` type($slot)";
  let hasVerifier = 1;
}

def Async_HandOverOp : Async_Op<"hand_over", [Async_InConsumers]> {
  let summary = "Waits for a ring's next slot to be free, and puts registers in it";
  let description = [{
    One consumer hands tiles over, and one takes them over. Each thread of the
    second gets the registers of its counterpart, so the slot has no layout.
  }];
  let arguments = (ins Tile_RingType:$ring, Variadic<Async_RegisterTile>:$tiles);
  let assemblyFormat = [{
    $ring `,` $tiles attr-dict `:` qualified(type($ring)) `,` type($tiles)
  }];
  let hasVerifier = 1;
}

def Async_TakeOverOp : Async_Op<"take_over", [Async_InConsumers]> {
  let summary = "Waits for the tiles in a ring's next slot, and frees the slot";
  let arguments = (ins Tile_RingType:$ring);
  let results = (outs Variadic<Async_RegisterTile>:$tiles);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring)) `->` type($tiles)";
  let hasVerifier = 1;
}

def Async_SendOp : Async_Op<"send", [Async_InProducer]> {
  let summary = "Waits for a ring's next slot to be free, and puts a number in it";
  let arguments = (ins Tile_RingType:$ring, Index:$value);
  let assemblyFormat = "$ring `,` $value attr-dict `:` qualified(type($ring))";
}

def Async_ReceiveOp : Async_Op<"receive"> {
  let summary = "Waits for the number in a ring's next slot, and frees the slot";
  let description = [{
    Every consumer receives every number. If one writer does, so do all.
  }];
  let arguments = (ins Tile_RingType:$ring);
  let results = (outs Index:$result);
  let assemblyFormat = "$ring attr-dict `:` qualified(type($ring))";
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Tensor cores
//===----------------------------------------------------------------------===//

def Async_MmaStartOp : Async_Op<"mma_start", [
    Async_InConsumers, AttrSizedOperandSegments,
    OptionalTypesMatchWith<"the accumulator is the pending tile",
                           "result", "acc", pendingTile>]> {
  let summary = "Starts an `fa3_tile.mma`, which reads its operands until its wait";
  let arguments = !con(
      (ins Tile_Of<[F8E4M3FN, F8E5M2, F16, BF16], "tile of 8-bit or 16-bit floats">:$a, Async_SharedTile:$b,
           Optional<Tile_F32>:$acc, UnitAttr:$transpose_a, UnitAttr:$transpose_b),
      Tile_Plus);
  let results = (outs Async_PendingType:$result);
  let assemblyFormat = !strconcat([{
    $a (`transposed` $transpose_a^)? `,` $b (`transposed` $transpose_b^)? (`,` $acc^)?
  }], Tile_PlusFormat, "attr-dict `:` type($a) `,` type($b) `->` qualified(type($result))");
  let hasVerifier = 1;
}

def Async_MmaWaitOp : Async_Op<"mma_wait", [
    Async_InConsumers,
    TypesMatchWith<"the result is the pending tile", "pending", "result",
                   pendingTile>]> {
  let summary = "Waits for an MMA, and so for all that started before it";
  let arguments = (ins Async_PendingType:$pending);
  let results = (outs Tile_F32:$result);
  let assemblyFormat = "$pending attr-dict `:` qualified(type($pending))";
  let extraClassDeclaration = [{
    /// Returns how many MMAs start between the awaited one and this op.
    unsigned countYoungerMmas();
  }];
  let hasVerifier = 1;
}

def Async_TurnWaitOp : Async_Op<"turn_wait", [Async_InConsumers]> {
  let summary = "Waits until the consumer before this one passes the turn";
  let description = [{
    No consumer holds the turn at first, so one must pass it before any can
    proceed. Every pass must be matched by a wait before the block ends.
  }];
}

def Async_TurnPassOp : Async_Op<"turn_pass", [Async_InConsumers]> {
  let summary = "Passes the turn to the next consumer, in a circle";
}

//===----------------------------------------------------------------------===//
// What rings are lowered to, beside nvgpu's mbarriers and TMA copies
//===----------------------------------------------------------------------===//

def Async_SharedMemoryOp : Async_Op<"shared_memory"> {
  let summary = "The block's dynamic shared memory, aligned for panels";
  let results = (outs Res<Async_SharedBytes, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Async_TensorMapOp : Async_Op<"tensor_map", [Pure]> {
  let summary = "A TMA descriptor of a kernel argument, encoded on the host";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs Async_TensorMap:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

def Async_CopyNanOp : Async_Op<"copy_nan"> {
  let summary = "Starts to fill 1 to 8 lines at a byte offset with NaN";
  let description = [{
    Like a TMA load, it counts its bytes on one of `barriers` when it is done.
  }];
  let arguments = (ins Arg<Async_SharedBytes, "", [MemWrite]>:$memory,
                       Index:$offset, Index:$lines, Async_Barriers:$barriers,
                       Index:$mbarId);
  let assemblyFormat = [{
    $memory `[` $offset `]` `lines` $lines `,` $barriers `[` $mbarId `]` attr-dict
    `:` type($memory) `,` type($barriers)
  }];
}

def Async_CopyLinesOp : Async_Op<"copy_lines", [AttrSizedOperandSegments]> {
  let summary = "Starts to copy a tile line by line, with all threads of the producer";
  let description = [{
    The tile is that of `fa3_tile.load`, and goes to panels at a byte offset. The op
    arrives once on one of `barriers`, whose phase then waits for the copies too. They are
    in the generic proxy.

    A TMA copy takes a thread longer to start than a page of a few lines takes to arrive.
    This op starts four lines with each instruction. `map` is not used, but makes the runtime
    align the source as for TMA.
  }];
  let arguments = !con(
      (ins Arg<AnyMemRef, "", [MemRead]>:$source, Async_TensorMap:$map,
           Variadic<Index>:$indices),
      Tile_Lines,
      (ins TypeAttrOf<Async_SharedTile>:$tile, Arg<Async_SharedBytes, "", [MemWrite]>:$memory,
           Index:$offset, Async_Barriers:$barriers, Index:$mbarId));
  let assemblyFormat = !strconcat(Tile_LinesFormat, [{
    `to` $memory `[` $offset `]` `,` $barriers `[` $mbarId `]` `,` $map `as` $tile attr-dict
    `:` type($source) `,` type($memory) `,` type($barriers) `,` type($map)
  }]);
  let extraClassDeclaration = [{
    tile::Panels getPanels();
  }];
  let hasVerifier = 1;
}

def Async_TmaAddOp : Async_Op<"tma_add"> {
  let summary = "Like `nvgpu.tma.async.store`, but adds to what is there";
  let description = [{
    With `first` it starts the sum, and so only stores.
  }];
  let arguments = (ins MemRefOf<[F32]>:$src, Async_TensorMap:$tensorMapDescriptor,
                       Variadic<Index>:$coordinates, UnitAttr:$first);
  let assemblyFormat = [{
    (`first` $first^)? $src `to` $tensorMapDescriptor `[` $coordinates `]` attr-dict
    `:` type($src) `->` type($tensorMapDescriptor)
  }];
  let hasVerifier = 1;
}

class Async_CountOp<string mnemonic> : Async_Op<mnemonic> {
  let arguments = (ins Tile_Counts:$counts, Variadic<Index>:$place, Index:$value);
  let assemblyFormat = "$counts `[` $place `]` `,` $value attr-dict `:` type($counts)";
  let hasVerifier = 1;
}

def Async_AwaitCountOp : Async_CountOp<"await_count"> {
  let summary = "Waits until a count in global memory is at least `value`";
  let description = [{
    It acquires: what came before each `raise_count` that it needs, in any block,
    has then happened.
  }];
}

def Async_RaiseCountOp : Async_CountOp<"raise_count"> {
  let summary = "Adds `value` to a count in global memory, and releases what came before";
}

def Async_ViewOp : Async_Op<"view", [Async_InConsumers]> {
  let summary = "Names the tile at a byte offset, to be read in place";
  let arguments = (ins Arg<Async_SharedBytes, "", [MemRead]>:$memory,
                       Index:$offset);
  let results = (outs Async_SharedTile:$result);
  let assemblyFormat = [{
    $memory `[` $offset `]` attr-dict `:` type($memory) `->` type($result)
  }];
}

def Async_StageOp : Async_Op<"stage", [Async_InConsumers]> {
  let summary = "Writes this consumer's rows of a tile to panels at a byte offset";
  let description = [{
    The panels' lines are the tile's rows or, if it is `transposed`, its columns.
  }];
  let arguments = (ins Tile_Factor:$value,
                       Arg<Async_SharedBytes, "", [MemWrite]>:$memory,
                       Index:$offset, UnitAttr:$transposed);
  let assemblyFormat = [{
    $value (`transposed` $transposed^)? `,` $memory `[` $offset `]` attr-dict
    `:` type($value) `,` type($memory)
  }];
  let extraClassDeclaration = [{
    tile::Panels getPanels();
  }];
  let hasVerifier = 1;
}

def Async_UnstageOp : Async_Op<"unstage", [Async_InConsumers]> {
  let summary = "Reads the rows that this consumer has staged at a byte offset";
  let arguments = (ins Arg<Async_SharedBytes, "", [MemRead]>:$memory, Index:$offset);
  let results = (outs Tile_Half:$result);
  let assemblyFormat = [{
    $memory `[` $offset `]` attr-dict `:` type($memory) `->` type($result)
  }];
  let extraClassDeclaration = [{
    tile::Panels getPanels();
  }];
  let hasVerifier = 1;
}

def Async_SaveOp : Async_Op<"save", [Async_InConsumers]> {
  let summary = "Writes the registers that hold a tile to a byte offset";
  let arguments = (ins Async_RegisterTile:$value,
                       Arg<Async_SharedBytes, "", [MemWrite]>:$memory, Index:$offset);
  let assemblyFormat = [{
    $value `,` $memory `[` $offset `]` attr-dict `:` type($value) `,` type($memory)
  }];
}

def Async_RestoreOp : Async_Op<"restore", [Async_InConsumers]> {
  let summary = "Reads a tile that a consumer has saved at a byte offset";
  let arguments = (ins Arg<Async_SharedBytes, "", [MemRead]>:$memory, Index:$offset);
  let results = (outs Async_RegisterTile:$result);
  let assemblyFormat = [{
    $memory `[` $offset `]` attr-dict `:` type($memory) `->` type($result)
  }];
}

def Async_WidenLinesOp : Async_Op<"widen_lines", [Async_InWriters]> {
  let summary = "Extends this writer's lines of a tile, from one byte offset to another";
  let description = [{
    Writer n takes the groups of eight lines n, n + 3 and so on.
  }];
  let arguments = (ins Arg<Async_SharedBytes, "", [MemRead, MemWrite]>:$memory,
                       Index:$from, Index:$to, TypeAttrOf<Async_SharedTile>:$narrow,
                       TypeAttrOf<Async_SharedTile>:$wide);
  let assemblyFormat = [{
    $memory `[` $from `]` `as` $narrow `to` `[` $to `]` `as` $wide attr-dict `:` type($memory)
  }];
  let hasVerifier = 1;
}

def Async_ConsumerSyncOp : Async_Op<"consumer_sync", [Async_InConsumers]> {
  let summary = "A barrier among the threads of this consumer";
}

def Async_ArriveByWarpOp : Async_Op<"arrive_by_warp"> {
  let summary = "Arrives at an mbarrier once for each warp of this consumer or writer";
  let description = [{
    A warp arrives when all of its threads are here, and waits for no other warp.
  }];
  let arguments = (ins Async_Barriers:$barriers, Index:$mbarId);
  let assemblyFormat = "$barriers `[` $mbarId `]` attr-dict `:` type($barriers)";
}

def Async_ArriveAtPeerOp : Async_Op<"arrive_at_peer"> {
  let summary = "Arrives at an mbarrier of the cluster's other block, under any `predicate`";
  let arguments = (ins Async_Barriers:$barriers, Index:$mbarId, Optional<I1>:$predicate);
  let assemblyFormat = [{
    $barriers `[` $mbarId `]` (`if` $predicate^)? attr-dict `:` type($barriers)
  }];
}

def Async_StoreAtPeerOp : Async_Op<"store_at_peer"> {
  let summary = "Writes a number to a byte offset in the cluster's other block";
  let arguments = (ins I32:$value, Async_SharedBytes:$memory, Index:$offset);
  let assemblyFormat = "$value `,` $memory `[` $offset `]` attr-dict `:` type($memory)";
}

def Async_StampOp : Async_Op<"stamp"> {
  let summary = "Adds the clock to a role's list of stamps, if `records` holds";
  let description = [{
    The kernel's `#fa3.trace` says where the lists are and what each `site`
    means. The producer is role 0.
  }];
  let arguments = (ins I32Attr:$site, Index:$role, I1:$records);
  let assemblyFormat = "$site `of` $role `if` $records attr-dict";
}

#endif // FA3_DIALECT_ASYNC_IR_ASYNCOPS_TD
