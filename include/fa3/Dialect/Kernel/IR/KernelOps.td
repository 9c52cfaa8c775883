//===- KernelOps.td ----------------------------------------*- tablegen -*-===//
//
// The `fa3` dialect: a kernel, its launch, and the recipe that the runtime
// follows to launch it.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_KERNEL_IR_KERNELOPS_TD
#define FA3_DIALECT_KERNEL_IR_KERNELOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Kernel_Dialect : Dialect {
  let name = "fa3";
  let cppNamespace = "::mlir::fa3";
  let summary = "The boundary between a host program and an fa3 kernel";
  let description = [{
    A host's function keeps one destination-style op for each attention, an
    `fa3.launch`, and so bufferizes as if fa3 were not there. All that a call does
    beyond one kernel, such as choosing among kernels or holding partial results,
    is in an `fa3.program`, which becomes data for the runtime.
  }];
  let dependentDialects = ["::mlir::gpu::GPUDialect"];
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    /// Names the recipe on a lowered kernel, until it moves to the launches.
    static StringRef getRecipeAttrName() { return "fa3.recipe"; }
    /// Marks a `gpu.module` or a `gpu.binary` whose kernel only calls of some
    /// sizes take. The kernels without the mark serve all sizes.
    static StringRef getAlternativeAttrName() { return "fa3.alternative"; }
    /// Marks a copy or a fill of large matrices, whose kernel is to use TMA.
    static StringRef getByTmaAttrName() { return "fa3.by_tma"; }
    /// These three are described with `fa3.launch`.
    static StringRef getUpdatesAttrName() { return "fa3.updates"; }
    static StringRef getReachesAttrName() { return "fa3.reaches"; }
    static StringRef getNamesAttrName() { return "fa3.names"; }
  }];
}

def Kernel_TensorMapAttr : AttrDef<Kernel_Dialect, "TensorMap"> {
  let mnemonic = "tensor_map";
  let summary = "A TMA descriptor that the runtime encodes for a launch";
  let description = [{
    Describes the launch's operand number `operand`, copied in pieces of shape
    `box` with the 128-byte swizzle.
  }];
  let parameters = (ins "unsigned":$operand, ArrayRefParameter<"int64_t">:$box);
  let assemblyFormat = "`<` `operand` `=` $operand `,` `box` `=` `[` $box `]` `>`";
}

def Kernel_Activity : I32Enum<"Activity", "what a role does after a stamp", [
    I32EnumCase<"Other", 0, "other">,
    I32EnumCase<"Item", 1, "item">,
    I32EnumCase<"Wait", 2, "wait">,
    I32EnumCase<"Load", 3, "load">,
    I32EnumCase<"TurnWait", 4, "turn_wait">,
    I32EnumCase<"TurnPass", 5, "turn_pass">,
    I32EnumCase<"MmaStart", 6, "mma_start">,
    I32EnumCase<"MmaWait", 7, "mma_wait">,
    I32EnumCase<"Compute", 8, "compute">,
    I32EnumCase<"Store", 9, "store">]> {
  let cppNamespace = Kernel_Dialect.cppNamespace;
}

def Kernel_SiteAttr : AttrDef<Kernel_Dialect, "Site"> {
  let mnemonic = "site";
  let summary = "What the stamps of one place in a kernel mean";
  let description = [{
    An `mma_wait` leaves `lag` MMAs running. A `compute` works on the tile whose
    number is `lag` below how often the MMA called `mma` has started.
  }];
  let parameters = (ins EnumParameter<Kernel_Activity>:$activity,
                        "StringAttr":$name, OptionalParameter<"StringAttr">:$mma,
                        DefaultValuedParameter<"unsigned", "0">:$lag);
  let assemblyFormat = "`<` $activity $name (`of` $mma^)? (`lag` $lag^)? `>`";
}

def Kernel_TraceAttr : AttrDef<Kernel_Dialect, "Trace"> {
  let mnemonic = "trace";
  let summary = "Where a kernel puts its stamps, and what they mean";
  let description = [{
    The stamps of `block` go to the launch's workspace, in a list for each of
    the `roles`. A list holds `capacity` stamps, and then the last of any more.
  }];
  let parameters = (ins "unsigned":$block, "unsigned":$roles,
                        "unsigned":$capacity,
                        ArrayRefParameter<"SiteAttr">:$sites);
  let assemblyFormat = [{
    `<` `block` $block `,` `roles` $roles `,` `capacity` $capacity `,`
    `sites` `[` $sites `]` `>`
  }];
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr unsigned kMaxCapacity = 1 << 20;

    /// Returns the place of a role's list, if the workspace is an array of
    /// `Stamp`. What the kernel itself needs comes first.
    size_t getStart(unsigned role) const {
      return 1 + size_t{role} * (getCapacity() + 1);
    }
    size_t getWorkspaceBytes() const {
      return getStart(getRoles()) * sizeof(Stamp);
    }
  }];
}

def Kernel_RecipeAttr : AttrDef<Kernel_Dialect, "Recipe"> {
  let mnemonic = "recipe";
  let summary = "How to launch a compiled kernel";
  let description = [{
    The number of blocks is the least result of `grid`. Its symbols are the
    sizes of all operands in order, then the number of blocks that the device
    runs at once.

    In version 1 the kernel's parameters are: the tensor maps, by value; for
    each operand a scalar's value, or a tensor's address, 32-bit sizes and
    64-bit strides; the number of blocks that run at once; and the address of
    `workspace_bytes` that belong to this launch alone and start as zeros.
  }];
  let parameters = (ins "unsigned":$version, "unsigned":$threads,
                        "unsigned":$shared_bytes, "unsigned":$workspace_bytes,
                        "AffineMapAttr":$grid, "ArrayAttr":$tensor_maps,
                        OptionalParameter<"TraceAttr">:$trace);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

class Kernel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kernel_Dialect, mnemonic, traits>;

def Kernel_KernelOp : Kernel_Op<"kernel", [
    FunctionOpInterface, IsolatedFromAbove,
    HasParent<"::mlir::gpu::GPUModuleOp">]> {
  let summary = "A function that fa3's passes turn into a GPU kernel";
  let description = [{
    Takes the operands of its launch, inputs first. At the `attn` level it
    works on tensors and returns its outputs. Below that it works on memrefs,
    whose strides come with each launch, and returns nothing.

    The iterations of an `scf.forall` in its body are the blocks of the grid.
    Without one, a single block runs. `threads` is the size of a block, set
    once the body describes one thread.

    If the kernel is `clustered`, each of those is a cluster of two blocks. They
    run the same code, and differ only in `fa3_tile.block_rank`.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs,
                       OptionalAttr<I32Attr>:$threads,
                       OptionalAttr<Kernel_TraceAttr>:$trace, UnitAttr:$clustered);
  let regions = (region SizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "StringRef":$name, "FunctionType":$type)>];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
    Region *getCallableRegion() { return &getBody(); }

    /// Returns the loop over blocks, or null if a single block runs.
    scf::ForallOp getGrid();
    /// Returns the code that each block runs.
    Block *getBlockBody();
    /// Returns how many blocks run each iteration of the grid.
    int64_t getClusterSize();
  }];
  let hasRegionVerifier = 1;
}

def Kernel_ProgramOp : Kernel_Op<"program", [
    FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "A call of several kernels, which the runtime carries out";
  let description = [{
    Takes the operands of its launch, inputs first, and returns its outputs. It
    may compute scalars, branch on them, make views and `tensor.empty` scratch
    tensors, and launch kernels, also in a loop over slices of their outputs. `--fa3-package` turns it into a `gpu.binary`.

    ```mlir
    fa3.program @call(%q: !q, %k: !k, %v: !k, %out: !q) -> !q {
      ...
      %o = scf.if %has_few_queries -> !q {
        ... fa3.launch @decode::@attention ...
      } else { ... }
      fa3.return %o : !q
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region SizedRegion<1>:$body);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "StringRef":$name, "FunctionType":$type)>];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    ArrayRef<Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ArrayRef<Type> getResultTypes() { return getFunctionType().getResults(); }
    Region *getCallableRegion() { return &getBody(); }
  }];
  let hasRegionVerifier = 1;
}

def Kernel_MultiprocessorsOp : Kernel_Op<"multiprocessors", [
    Pure, HasParent<"ProgramOp">]> {
  let summary = "The device's multiprocessors, less the caller's margin";
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def Kernel_ReturnOp : Kernel_Op<"return", [
    Pure, ReturnLike, Terminator, ParentOneOf<["KernelOp", "ProgramOp"]>]> {
  let summary = "Ends a kernel or a program";
  let arguments = (ins Variadic<AnyRankedTensor>:$values);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, {}); }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def Kernel_Scalar : AnyTypeOf<[Index, I32, I64, F32, F64]>;
class Kernel_BufferOf<list<Type> elements>
    : AnyTypeOf<[RankedTensorOf<elements>, MemRefOf<elements>]>;
def Kernel_Buffer
    : Kernel_BufferOf<[F8E4M3FN, F8E5M2, F16, BF16, F32, F64, I1, I8, I16, I32, I64]>;

def Kernel_LaunchOp : Kernel_Op<"launch", [
    AttrSizedOperandSegments, DestinationStyleOpInterface,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs an fa3 kernel or program on the GPU";
  let description = [{
    Reads `inputs` and overwrites all of `outputs`, as tensors or, after
    bufferization, in place. `kernel` lies in a `gpu.module`, or once it is
    compiled in a `gpu.binary`, and the op then holds its `recipe`. Or it names
    an `fa3.program`, or the `gpu.binary` that holds the package of one.

    `extents` has a map for each shaped operand. It gives each size as `d`,
    `d + c` or `d ceildiv c` of some name `d`, which the runtime checks.

    Three attributes are discardable, as launches that were stored without them
    must still parse. `fa3.reaches` lists triples of an operand, one of its
    dimensions, and a name in `extents` that its size must be at least.
    `fa3.names` has what errors call each operand. `fa3.updates` says how many of
    the first outputs keep the elements that the kernel does not write.

    ```mlir
    %o = fa3.launch @attention::@attention
        ins(%q, %k, %v : !qkv, !qkv, !qkv) outs(%empty : !qkv) -> !qkv
    ```
  }];
  let arguments = (ins
      SymbolRefAttr:$kernel,
      Variadic<AnyTypeOf<[Kernel_Buffer, Kernel_Scalar]>>:$inputs,
      Variadic<Kernel_Buffer>:$outputs,
      OptionalAttr<AffineMapArrayAttr>:$extents,
      OptionalAttr<Kernel_RecipeAttr>:$recipe);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let assemblyFormat = [{
    $kernel (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)`
    (`extents` $extents^)? (`recipe` $recipe^)? attr-dict
    (`->` type($results)^)?
  }];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputsMutable(); }

    /// These return the attributes of the same names, or empty lists.
    ArrayRef<int64_t> getReaches();
    ArrayRef<Attribute> getNames();
    /// Whether `operand` is an output that the launch updates in place.
    bool isUpdated(OpOperand &operand);
  }];
  let hasVerifier = 1;
}

#endif // FA3_DIALECT_KERNEL_IR_KERNELOPS_TD
