//===- Passes.td -------------------------------------------*- tablegen -*-===//
//
// The passes that make a tile program concurrent. None of them knows attention.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ASYNC_TRANSFORMS_PASSES_TD
#define FA3_DIALECT_ASYNC_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def WarpSpecializePass : Pass<"fa3-warp-specialize"> {
  let summary = "Give loads to a producer and the rest to consumers";
  let description = [{
    Each role gets a copy of the loops. There is a consumer for every 64 rows. If
    the block has an `accumulate`, the producer's idle warps become writers, which
    wait for their turn and add the consumers' tiles to global memory.

    ```mlir
    scf.for ... { %k = fa3_tile.load ... via(%ring); fa3_tile.mma %q, %k }
    // becomes
    fa3_async.roles producer registers 24 {
      scf.for ... { fa3_async.produce %ring, ... }
    } consumers 2 registers 240 {
      scf.for ... {
        %k = fa3_async.acquire %ring; fa3_tile.mma %q, %k; fa3_async.release %k
      }
    }
    ```
  }];
  let dependentDialects = ["async::AsyncDialect"];
}

def HandOverPass : Pass<"fa3-hand-over"> {
  let summary = "Let one consumer compute the tiles that both would hold";
  let description = [{
    Consumers that split a wide tile's columns would both compute every other
    tile. If that takes an MMA, only the first does it, and hands over what the
    second needs for its columns.

    ```mlir
    %p = softmax(fa3_tile.mma %q, %k); fa3_tile.mma %p, %v, %wide
    // becomes
    scf.if %is_first {
      %p = softmax(fa3_tile.mma %q, %k)
      fa3_async.hand_over %ring, %p; fa3_tile.mma %p, %v, %wide
    } else {
      %p = fa3_async.take_over %ring; fa3_tile.mma %p, %v, %wide
    }
    ```
  }];
  let dependentDialects = ["scf::SCFDialect"];
}

def DivideWorkPass : Pass<"fa3-divide-work"> {
  let summary = "Divide two accumulators that do not fit one consumer between two";
  let description = [{
    Each takes the MMAs that lead to its own results. The first hands over what the
    second needs of its tiles.

    ```mlir
    %p = f(fa3_tile.mma %a, %b); fa3_tile.mma %p, %c, %x
    %d = g(fa3_tile.mma %e, %c, %p); fa3_tile.mma %d, %b, %y
    // becomes
    scf.if %is_first {
      %p = f(fa3_tile.mma %a, %b)
      fa3_async.hand_over %ring, %p; fa3_tile.mma %p, %c, %x
    } else {
      %d = g(fa3_tile.mma %e, %c, fa3_async.take_over %ring); fa3_tile.mma %d, %b, %y
    }
    ```
  }];
  let dependentDialects = ["scf::SCFDialect"];
}

def AsyncMmaPass : Pass<"fa3-async-mma"> {
  let summary = "Split MMAs into a start and as late a wait as possible";
  let description = [{
    ```mlir
    %s = fa3_tile.mma %q, %k; fa3_async.release %k; other work; use(%s)
    // becomes
    %f = fa3_async.mma_start %q, %k; other work
    %s = fa3_async.mma_wait %f; fa3_async.release %k; use(%s)
    ```

    Fails if the tiles that are then alive exceed a consumer's registers.
  }];
}

def PingPongPass : Pass<"fa3-ping-pong"> {
  let summary = "Make consumers take turns at starting their MMAs";
  let description = [{
    One consumer's MMAs then run during another's vector work.

    ```mlir
    fa3_async.mma_start ...; fa3_async.mma_start ...
    // becomes
    fa3_async.turn_wait
    fa3_async.mma_start ...; fa3_async.mma_start ...
    fa3_async.turn_pass
    ```
  }];
  let dependentDialects = ["scf::SCFDialect"];
}

def LowerRingsPass : Pass<"fa3-lower-rings"> {
  let summary = "Lower rings to mbarriers, TMA copies and counters";
  let description = [{
    Each role counts the tiles that it has moved through each ring. Tile n is in
    slot `n % depth`, and its barriers are in phase `n / depth`.

    ```mlir
    %k = fa3_async.acquire %ring; ...; fa3_async.release %k
    // becomes
    nvgpu.mbarrier.try_wait.parity %full[%slot], %parity
    %k = fa3_async.view %shared[%offset]; ...
    scf.if %leader { nvgpu.mbarrier.arrive %empty[%slot] }
    ```
  }];
  let dependentDialects = ["gpu::GPUDialect", "memref::MemRefDialect",
                           "nvgpu::NVGPUDialect", "NVVM::NVVMDialect",
                           "scf::SCFDialect"];
}

def InstrumentPass : Pass<"fa3-instrument"> {
  let summary = "Stamp the clock wherever a role turns to something else";
  let description = [{
    Each wait, load, MMA, turn, store and run of arithmetic gets a stamp before
    it, and takes its name from its ops' locations. The kernel gains a
    `#fa3.trace` that lists them.

    ```mlir
    nvgpu.mbarrier.try_wait.parity ... loc("K")
    fa3_async.mma_start ... loc("QK")
    // becomes
    fa3_async.stamp 0 of %role if %records  // #fa3.site<wait "K">
    nvgpu.mbarrier.try_wait.parity ...
    fa3_async.stamp 1 of %role if %records  // #fa3.site<mma_start "QK">
    fa3_async.mma_start ...
    ```
  }];
  let options = [
    Option<"block", "block", "unsigned", "0", "The block that stamps">,
    Option<"capacity", "capacity", "unsigned", "16384",
           "How many stamps of each role are kept">];
}

#endif // FA3_DIALECT_ASYNC_TRANSFORMS_PASSES_TD
