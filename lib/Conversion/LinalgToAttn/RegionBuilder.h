//===- RegionBuilder.h ------------------------------------------*- C++ -*-===//
//
// Builds a formula as the body of a score or mask region. Arithmetic is cloned,
// a position becomes `attn.index`, and a load becomes `tensor.extract`.
//
// A subformula that a kernel cannot compute, such as a bias that is a
// reduction, stays outside the attention. The region takes the nearest
// enclosing subformula that is either:
//
// 1. uniform, and so can be computed outside and captured as a scalar; or
// 2. the element of a traced tensor, which the region then reads.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_REGIONBUILDER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_REGIONBUILDER_H

#include "ElementTracer.h"
#include "LoopNest.h"

namespace mlir::fa3::attn {

/// Fills the empty `region`, of an op with the loops `nest`, so that it yields
/// `formula`. Requires `canBuildRegion`.
void buildRegion(Region &region, Value formula, const ElementTracer &tracer,
                 const LoopNest &nest);

/// Whether a kernel can compute, or be given, all that `formula` needs.
bool canBuildRegion(Value formula, const ElementTracer &tracer);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_REGIONBUILDER_H
