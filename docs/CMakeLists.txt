# Generates the reference pages. Copies are kept in reference/, for readers who
# have no build.

set(include ${PROJECT_SOURCE_DIR}/include)
file(CONFIGURE OUTPUT Passes.td CONTENT [[
include "fa3/Dialect/Attn/Transforms/Passes.td"
include "fa3/Dialect/Tile/Transforms/Passes.td"
include "fa3/Dialect/Async/Transforms/Passes.td"
include "fa3/Conversion/Passes.td"
include "fa3/Target/Passes.td"
]])

set(LLVM_TARGET_DEFINITIONS ${include}/fa3/Dialect/Attn/IR/AttnOps.td)
mlir_tablegen(attn-ops.md -gen-dialect-doc -dialect=attn)
set(LLVM_TARGET_DEFINITIONS ${CMAKE_CURRENT_BINARY_DIR}/Passes.td)
mlir_tablegen(passes.md -gen-pass-doc)
add_custom_target(FA3Reference DEPENDS ${TABLEGEN_OUTPUT})

add_custom_target(fa3-update-reference
  COMMAND ${CMAKE_COMMAND} -E copy ${TABLEGEN_OUTPUT} ${CMAKE_CURRENT_SOURCE_DIR}/reference
  DEPENDS FA3Reference)
