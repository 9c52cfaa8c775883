# Listed from the bottom up. Nothing above the line that starts with FA3AttnIR
# may include or link the attn dialect.

add_subdirectory(Runtime)

add_fa3_library(FA3Support
  Support/IndexBuilder.cpp
  Support/LinearExpr.cpp
  Support/OutputFiles.cpp
  UPSTREAM MLIRArithDialect MLIRSCFDialect)

add_fa3_library(FA3KernelIR
  Dialect/Kernel/IR/Bufferization.cpp
  Dialect/Kernel/IR/Kernel.cpp
  Dialect/Kernel/IR/Operands.cpp
  LINKS FA3RuntimeArchive
  UPSTREAM MLIRBufferizationDialect MLIRGPUDialect)

add_fa3_library(FA3TileIR
  Dialect/Tile/IR/TileLayouts.cpp
  Dialect/Tile/IR/TileOps.cpp)

add_fa3_library(FA3AsyncIR
  Dialect/Async/IR/Async.cpp
  LINKS FA3TileIR
  UPSTREAM MLIRNVGPUDialect)

add_fa3_library(FA3TileTransforms
  Dialect/Tile/Transforms/AssignLayouts.cpp
  Dialect/Tile/Transforms/AssignRings.cpp
  Dialect/Tile/Transforms/DeferReductions.cpp
  Dialect/Tile/Transforms/Persist.cpp
  Dialect/Tile/Transforms/SoftwarePipeline.cpp
  Dialect/Tile/Transforms/SplitLoops.cpp
  LINKS FA3KernelIR FA3Support FA3TileIR
  UPSTREAM MLIRSCFTransforms)

add_fa3_library(FA3AsyncTransforms
  Dialect/Async/Transforms/AsyncMma.cpp
  Dialect/Async/Transforms/Instrument.cpp
  Dialect/Async/Transforms/LowerRings.cpp
  Dialect/Async/Transforms/PingPong.cpp
  Dialect/Async/Transforms/TmaBuilder.cpp
  Dialect/Async/Transforms/WarpSpecialize.cpp
  LINKS FA3AsyncIR FA3KernelIR FA3Support
  UPSTREAM MLIRNVVMDialect)

add_fa3_library(FA3Conversion
  Conversion/AccessesToThreads.cpp
  Conversion/AccurateMath.cpp
  Conversion/ExpandMath.cpp
  Conversion/KernelGlobals.cpp
  Conversion/KernelPackage.cpp
  Conversion/LaunchToRuntime.cpp
  Conversion/LowerKernel.cpp
  Conversion/MmaToThreads.cpp
  Conversion/RolesToThreads.cpp
  Conversion/RuntimeCalls.cpp
  Conversion/Serialize.cpp
  Conversion/Stamps.cpp
  Conversion/TanhToThreads.cpp
  Conversion/TilesToThreads.cpp
  Conversion/ToNVVM.cpp
  Conversion/ToThreads.cpp
  LINKS FA3AsyncIR FA3KernelIR FA3Support
  UPSTREAM MLIRAffineUtils MLIRArithToLLVM MLIRArithTransforms
           MLIRBuiltinToLLVMIRTranslation MLIRControlFlowToLLVM
           MLIRExecutionEngineUtils MLIRGPUToLLVMIRTranslation
           MLIRLLVMToLLVMIRTranslation MLIRMathToLLVM MLIRMathTransforms
           MLIRMemRefToLLVM MLIRNVGPUToNVVM MLIRNVVMToLLVM
           MLIRNVVMToLLVMIRTranslation MLIRSCFToControlFlow MLIRTargetLLVM
           MLIRUBToLLVM)

# The page is one file, which the library holds as a string.
foreach(part html css js)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/Timeline/page.${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} page_${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/fa3/Timeline/Page.inc
     CONTENT "R\"page(@page@)page\"\n" @ONLY)
add_fa3_library(FA3Timeline
  Timeline/Export.cpp
  Timeline/Timeline.cpp
  LINKS FA3KernelIR)

add_fa3_library(FA3AttnIR
  Dialect/Attn/IR/AttentionSyntax.cpp
  Dialect/Attn/IR/AttnOps.cpp
  Dialect/Attn/IR/AttnTiling.cpp
  Dialect/Attn/IR/Coverage.cpp
  Dialect/Attn/IR/JoinOps.cpp
  Dialect/Attn/IR/MergeOp.cpp
  Dialect/Attn/IR/PlainReads.cpp
  UPSTREAM MLIRTensorDialect MLIRTilingInterface)

add_fa3_library(FA3AttnTransforms
  Dialect/Attn/Transforms/Decompose.cpp
  Dialect/Attn/Transforms/DeviceRegions.cpp
  Dialect/Attn/Transforms/FloatTolerance.cpp
  Dialect/Attn/Transforms/IntegerWidths.cpp
  Dialect/Attn/Transforms/KeySchedule.cpp
  Dialect/Attn/Transforms/LaunchChecks.cpp
  Dialect/Attn/Transforms/MaskBounds.cpp
  Dialect/Attn/Transforms/MaskFormula.cpp
  Dialect/Attn/Transforms/MergeTiles.cpp
  Dialect/Attn/Transforms/NormalizeRegion.cpp
  Dialect/Attn/Transforms/OnlineSoftmax.cpp
  Dialect/Attn/Transforms/Outline.cpp
  Dialect/Attn/Transforms/PackHeads.cpp
  Dialect/Attn/Transforms/RegionEvaluator.cpp
  Dialect/Attn/Transforms/Sequences.cpp
  Dialect/Attn/Transforms/Slices.cpp
  Dialect/Attn/Transforms/SplitKeys.cpp
  Dialect/Attn/Transforms/StepAlgebra.cpp
  Dialect/Attn/Transforms/Tile.cpp
  Dialect/Attn/Transforms/TileMask.cpp
  Dialect/Attn/Transforms/TileShape.cpp
  Dialect/Attn/Transforms/Utils.cpp
  LINKS FA3AttnIR FA3KernelIR FA3Support FA3TileIR
  UPSTREAM MLIRLinalgDialect MLIRTransformUtils)

add_fa3_library(FA3AttnFusion
  Dialect/Attn/Fusion/AccessMapper.cpp
  Dialect/Attn/Fusion/AttentionMatch.cpp
  Dialect/Attn/Fusion/ConstantPatterns.cpp
  Dialect/Attn/Fusion/Coordinate.cpp
  Dialect/Attn/Fusion/Formula.cpp
  Dialect/Attn/Fusion/FuseAttention.cpp
  Dialect/Attn/Fusion/LoopNest.cpp
  Dialect/Attn/Fusion/OperandChoice.cpp
  Dialect/Attn/Fusion/RegionBuilder.cpp
  Dialect/Attn/Fusion/ScoreSplit.cpp
  Dialect/Attn/Fusion/Size.cpp
  Dialect/Attn/Fusion/SoftmaxMatch.cpp
  Dialect/Attn/Fusion/Tracer.cpp
  Dialect/Attn/Fusion/Views.cpp
  LINKS FA3AttnTransforms)

add_fa3_library(FA3Interpreter
  Interpreter/Agent.cpp
  Interpreter/Array.cpp
  Interpreter/AsyncOps.cpp
  Interpreter/AttnOps.cpp
  Interpreter/Barriers.cpp
  Interpreter/ElementwiseOps.cpp
  Interpreter/Interpreter.cpp
  Interpreter/MergeAndJoinOps.cpp
  Interpreter/Scheduler.cpp
  Interpreter/SharedMemory.cpp
  Interpreter/SharedMemoryOps.cpp
  Interpreter/Tensor.cpp
  Interpreter/TensorOps.cpp
  Interpreter/TileOps.cpp
  Interpreter/Windows.cpp
  LINKS FA3AsyncIR FA3AttnIR FA3KernelIR)

add_fa3_library(FA3Runner
  Runner/GpuExecutor.cpp
  Runner/HostCalls.cpp
  Runner/HostLowering.cpp
  Runner/HostProgram.cpp
  Runner/Runner.cpp
  LINKS FA3Conversion FA3Interpreter
  UPSTREAM MLIRAffineToStandard MLIRArithValueBoundsOpInterfaceImpl
           MLIRBufferizationTransforms MLIRControlFlowTransforms
           MLIRExecutionEngine MLIRFuncToLLVM MLIRIndexToLLVM
           MLIRLinalgTransforms MLIRMathToLibm MLIRMemRefTransforms
           MLIRReconcileUnrealizedCasts MLIRTensorInferTypeOpInterfaceImpl
           MLIRTensorTransforms)

add_fa3_library(FA3Pipeline
  Pipeline/Pipeline.cpp
  LINKS FA3AsyncTransforms FA3AttnFusion FA3Conversion FA3TileTransforms
  UPSTREAM MLIRFuncDialect MLIRParser MLIRTransforms)

add_fa3_library(FA3Program
  Program/Compilation.cpp
  Program/Entry.cpp
  LINKS FA3Pipeline FA3Runner)

add_fa3_library(FA3CInterface
  CAPI/Compiler.cpp
  CAPI/Registration.cpp
  LINKS FA3Program)

# What embedders link. MLIR comes last, as a one-pass linker needs it.
fa3_get_upstream(upstream)
add_library(FA3Compiler INTERFACE)
target_link_libraries(FA3Compiler INTERFACE FA3Pipeline ${upstream})
target_compile_features(FA3Compiler INTERFACE cxx_std_17)
target_include_directories(FA3Compiler SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(FA3Compiler INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
fa3_publish(FA3Compiler Compiler FA3CompilerTargets)

add_library(FA3CAPI INTERFACE)
# As a target, MLIR's C API would bring static copies of what the shared MLIR has.
target_link_libraries(FA3CAPI INTERFACE FA3CInterface
  $<IF:$<BOOL:${FA3_SHARED_MLIR}>,$<TARGET_FILE:MLIRCAPIIR>,MLIRCAPIIR> FA3Compiler)
fa3_publish(FA3CAPI CAPI FA3CompilerTargets)
