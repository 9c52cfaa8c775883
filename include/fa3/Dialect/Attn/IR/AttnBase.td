//===- AttnBase.td -----------------------------------------*- tablegen -*-===//
//
// The `attn` dialect, and what its ops have in common.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_DIALECT_ATTN_IR_ATTNBASE_TD
#define FA3_DIALECT_ATTN_IR_ATTNBASE_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/TilingInterface.td"

def Attn_Dialect : Dialect {
  let name = "attn";
  let cppNamespace = "::mlir::fa3::attn";
  let summary = "Attention on tensors";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::tensor::TensorDialect"];
}

class Attn_Op<string mnemonic, list<Trait> traits = []>
    : Op<Attn_Dialect, mnemonic, traits>;

def Attn_Tensor : RankedTensorOf<[F16, BF16, F32]>;
def Attn_Input : RankedTensorOf<[F8E4M3FN, F8E5M2, F16, BF16, F32]>;
def Attn_State : RankedTensorOf<[F32]>;

def Attn_Integers : RankedTensorOf<[I32, I64]>;
def Attn_Counts : RankedTensorOf<[I32]>;

// An op without this region has none in its generic form either.
def Attn_Weight : VariadicRegion<SizedRegion<1>>;

def Attn_ScoredOp : OpInterface<"ScoredOp", [DestinationStyleOpInterface]> {
  let cppNamespace = Attn_Dialect.cppNamespace;
  let description = [{
    An op whose first operands are Q, K and V, and whose first regions score and mask
    the products of queries and keys.
  }];
  let methods = [
    InterfaceMethod<"Returns the loops, and how they index the tensors of floats.",
                    "Domain", "getDomain">,
    InterfaceMethod<"Returns the sequences and blocks.", "Coverage", "getCoverage">,
    InterfaceMethod<"", "Region &", "getScore">,
    InterfaceMethod<"", "Region &", "getMask">,
    InterfaceMethod<"Returns no region, or one.", "MutableArrayRef<Region>", "getWeight">,
    InterfaceMethod<"Returns the type of those inputs that are no 8-bit floats, or else bf16.",
                    "Type", "getWideType", (ins), [{}], [{
      for (Value input : $_op->getOperands().take_front(3))
        if (!getElementTypeOrSelf(input).isFloat(8))
          return getElementTypeOrSelf(input);
      return BFloat16Type::get($_op.getContext());
    }]>,
    InterfaceMethod<"Drops all that `getCoverage` returns, but for pages.",
                    "void", "clearCoverage", (ins), [{}], [{
      $_op.getQueryOffsetsMutable().clear();
      $_op.getQueryLengthsMutable().clear();
      $_op.getKeyOffsetsMutable().clear();
      $_op.getKeyLengthsMutable().clear();
      $_op.getKeyStartsMutable().clear();
      $_op.getListsMutable().clear();
      $_op.removeBlockShapeAttr();
      $_op.removeRowsPerQueryAttr();
      $_op.removeSplitAttr();
    }]>];
}

defvar Attn_Tiling = DeclareOpInterfaceMethods<TilingInterface, [
    "getLoopIteratorTypes", "getIterationDomain", "getTiledImplementation",
    "getResultTilePosition"]>;

class Attn_StructuredOp<string mnemonic, list<Trait> traits = []>
    : Attn_Op<mnemonic, !listconcat(traits, [
        RecursiveMemoryEffects, DestinationStyleOpInterface])> {
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
  code structuredMethods = [{
    MutableOperandRange getDpsInitsMutable();
    /// Returns the loops, and how they index the tensors of floats.
    Domain getDomain();
  }];
  let extraClassDeclaration = structuredMethods;
}

// An op that reads Q, K and V.
class Attn_ReadingOp<string mnemonic, dag rest, list<Trait> traits = [Attn_Tiling]>
    : Attn_StructuredOp<mnemonic, traits # [
        AttrSizedOperandSegments, Attn_ScoredOp]> {
  let arguments = !con(
      (ins Attn_Input:$query, Attn_Input:$key, Attn_Input:$value,
           Optional<Attn_Integers>:$query_offsets,
           Optional<Attn_Integers>:$query_lengths,
           Optional<Attn_Integers>:$key_offsets,
           Optional<Attn_Integers>:$key_lengths,
           Optional<Attn_Integers>:$key_starts,
           // One operand is the `picks`. Pairs are the `blocks`.
           Variadic<Attn_Integers>:$lists),
      rest,
      (ins AffineMapArrayAttr:$indexing_maps,
           OptionalAttr<DenseI64ArrayAttr>:$block_shape,
           OptionalAttr<ConfinedAttr<I32Attr, [IntPositive]>>:$rows_per_query,
           UnitAttr:$split));
  let results = (outs Variadic<AnyRankedTensor>:$results);
  // A generated parser holds regions where MLIR cannot clean up after a syntax
  // error, and then writes to freed memory if they resolved a forward reference.
  let hasCustomAssemblyFormat = 1;
  code readingMethods = structuredMethods # [{
    Coverage getCoverage();
  }];
  let extraClassDeclaration = readingMethods;
}

#endif // FA3_DIALECT_ATTN_IR_ATTNBASE_TD
