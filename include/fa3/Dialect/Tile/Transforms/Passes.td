//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes on sequential tile programs. None of them knows attention.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_TILE_TRANSFORMS_PASSES_TD
#define FA3_DIALECT_TILE_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def DeferReductionsPass : Pass<"fa3-defer-reductions"> {
  let summary = "Finish loop-carried row sums once, after the loop";
  let description = [{
    A row's sum needs an exchange between threads, but eight partial sums do not.

    ```mlir
    %sum = scf.for ... -> tensor<128x1xf32> { fa3_tile.reduce add %p, %carried }
    // becomes
    %parts = scf.for ... -> tensor<128x8xf32> { fa3_tile.reduce add %p, %carried }
    %sum = fa3_tile.reduce add %parts, %zero
    ```
  }];
}

def FormClustersPass : Pass<"fa3-form-clusters"> {
  let summary = "Share a work item's rows among the two blocks of a cluster";
  let description = [{
    A block's registers hold only 64 rows of a tile of more than 256 columns. So
    a kernel with 128 such rows becomes `clustered`, and each block takes half.
    Both need all of each B operand, which is fetched once and multicast.

    ```mlir
    %q = fa3_tile.load %queries[%i, %c0] ... -> tensor<128x512xbf16>
    %k = fa3_tile.load %keys[%j, %c0] ...
    // becomes
    %own = %i + 64 * fa3_tile.block_rank
    %q = fa3_tile.load %queries[%own, %c0] ... -> tensor<64x512xbf16>
    %k = fa3_tile.load %keys[%j, %c0] ... multicast
    ```
  }];
  let dependentDialects = ["tile::TileDialect"];
}

def PersistPass : Pass<"fa3-persist"> {
  let summary = "Let each resident block loop over many work items";
  let description = [{
    ```mlir
    scf.forall (%head, %tile) in (%heads, %tiles) { ... }
    // becomes
    scf.forall (%block) in (%blocks) { scf.for %item = %block to %items step %blocks { ... } }
    ```

    Where a trip count comes from memory or from the last index, blocks take
    items on demand instead, with `fa3_tile.next_item`. The last index then
    counts down across a few values of the others, so that short items come last.

    Work items that take turns at an `accumulate` are always taken on demand, each
    after those that it waits for. So none waits for a block that is not running.
    A kernel with no MMA is left as it is.
  }];
  let dependentDialects = ["tile::TileDialect"];
}

def AssignRingsPass : Pass<"fa3-assign-rings"> {
  let summary = "Give each load and store its place in shared memory";
  let description = [{
    ```mlir
    %k = fa3_tile.load %keys[%j, %c0] dims [1, 0]
    // becomes
    %ring = fa3_tile.ring : !fa3_tile.ring<2, tensor<64x128xf16, #shared_t>>
    %k = fa3_tile.load %keys[%j, %c0] dims [1, 0] via(%ring)
    ```

    A 16-bit store is staged in one slot, unless its tensor's rows end inside a
    chunk of 16 bytes, which TMA would write whole. An `accumulate` gets a ring,
    and so does a computed tile that an MMA can read only from shared memory: a
    `put` and a `take` bring it there.

    The memory that is left goes, in this order, to a second slot for B operands
    and for other tiles that a loop loads, to staging a store in fewer rounds,
    and to a second slot for A.
  }];
  let options = [
    ListOption<"depths", "depths", "unsigned",
               "Slots for the B operand of each MMA in turn; 0 chooses">];
  let dependentDialects = ["memref::MemRefDialect", "scf::SCFDialect"];
}

def SoftwarePipelinePass : Pass<"fa3-software-pipeline"> {
  let summary = "Delay a dependent MMA by one iteration";
  let description = [{
    An MMA that depends on another through vector work, and only feeds its own
    next accumulator, moves one iteration later. So do its loads and the
    elementwise ops on that accumulator. In attention this delays PV and carries
    α. The tensor cores then have work during the vector work. If an MMA reads a
    tile that the consumers share and feeds only an `accumulate`, as for dQ, that
    one moves instead.

    ```mlir
    scf.for %j = 0 to %n { s = mma(j); p = f(s); acc = mma(p, j, acc) }
    // becomes
    scf.if %n > 0 {
      s = mma(0); p = f(s)
      scf.for %j = 1 to %n { s = mma(j); acc = mma(p, j - 1, acc); p = f(s) }
      acc = mma(p, n - 1, acc)
    }
    ```
  }];
}

def SplitLoopsPass : Pass<"fa3-split-loops"> {
  let summary = "Split a loop where a condition on its index flips";
  let description = [{
    ```mlir
    scf.for %j = %c0 to %n { scf.if %j < %m { plain } else { masked } }
    // becomes
    scf.for %j = %c0 to %m { plain }
    scf.for %j = %m to %n { masked }
    ```

    A loop is left whole if the condition flips twice, as in a window, or if it
    has a `tanh`. The copies would take twice as long to compile, and gain next
    to nothing.
  }];
}

def AssignLayoutsPass : Pass<"fa3-assign-layouts"> {
  let summary = "Put register and shared-memory layouts into tile types";
  let description = [{
    A loaded tile stays in its ring for MMAs, and is read into registers for all
    else. Any other is laid out like an accumulator, or its rows or columns, and
    is packed where it is made if only MMAs read it.

    ```mlir
    %o = fa3_tile.mma %p, %v : tensor<64x64xf16>, tensor<64x64xf16>
    // becomes
    %a = fa3_tile.convert_layout %p
    %o = fa3_tile.mma %a, %v : tensor<64x64xf16, #operand>, tensor<64x64xf16, #shared>
    ```
  }];
}

def PrefetchGathersPass : Pass<"fa3-prefetch-gathers"> {
  let summary = "Read a loop's small gathers one iteration ahead";
  let description = [{
    It takes those that `--fa3-assign-layouts` has spread over a warp's lanes, such as
    the LSEs of a tile of queries.

    ```mlir
    scf.for %j = 0 to %n { x = gather(j); mma(f(x)) }
    // becomes
    scf.for %j = 0 to %n iter_args(x = gather(0)) { mma(f(x)); scf.yield gather(j + 1) }
    ```
  }];
}

#endif // FA3_DIALECT_TILE_TRANSFORMS_PASSES_TD
