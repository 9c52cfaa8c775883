//===- KernelEdits.h --------------------------------------------*- C++ -*-===//
//
// The changes that `--fa3-schedule` makes to clones of an outlined attention.
//
//===----------------------------------------------------------------------===//

#ifndef FA3_LIB_DIALECT_ATTN_TRANSFORMS_KERNELEDITS_H
#define FA3_LIB_DIALECT_ATTN_TRANSFORMS_KERNELEDITS_H

#include "fa3/Dialect/Attn/IR/Attn.h"
#include "fa3/Dialect/Kernel/IR/Kernel.h"

namespace mlir::fa3::attn {

/// Returns the attention of a kernel that is as `--fa3-outline` leaves it.
AttentionOp getPlainAttention(KernelOp kernel);

/// Makes `kernel` write partial results of `types` in place of its outputs.
AttentionOp splitKernel(KernelOp kernel, TypeRange types);

/// Makes `kernel` give the survey of its attention, in tallies of `type`.
void keepOnlySurvey(KernelOp kernel, Type type);

/// Gives `kernel` inputs for lists of blocks of `types`, after its others.
void takeLists(KernelOp kernel, TypeRange types);

/// Makes `kernel` take a V whose dimensions are in this `order`.
void transposeValue(KernelOp kernel, ArrayRef<int64_t> order);

} // namespace mlir::fa3::attn

#endif // FA3_LIB_DIALECT_ATTN_TRANSFORMS_KERNELEDITS_H
