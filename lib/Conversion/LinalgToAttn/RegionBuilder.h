//===- RegionBuilder.h ------------------------------------------*- C++ -*-===//
//
// Builds a formula as the body of one of an attention's regions.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_CONVERSION_LINALGTOATTN_REGIONBUILDER_H
#define FA3_LIB_CONVERSION_LINALGTOATTN_REGIONBUILDER_H

#include "ElementTracer.h"
#include "LoopNest.h"

namespace mlir::fa3::attn {

/// Fills `region`, of an op with the loops `nest`, so that it yields `formula`.
/// What a kernel cannot compute stays on the host, and the region reads it.
void buildRegion(Region &region, Value formula, const ElementTracer &tracer,
                 const LoopNest &nest);

/// Whether a kernel can compute, or be given, all that `formula` needs.
bool canBuildRegion(Value formula, const ElementTracer &tracer);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_CONVERSION_LINALGTOATTN_REGIONBUILDER_H
