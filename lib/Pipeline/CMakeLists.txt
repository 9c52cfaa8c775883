add_fa3_library(FA3Pipeline
  NestedModules.cpp
  Pipeline.cpp
  LINKS FA3AsyncTransforms FA3AttnToLinalg FA3AttnToTile FA3AttnTransforms
        FA3KernelToNVVM FA3LaunchToRuntime FA3LinalgToAttn FA3TargetPTX FA3TileTransforms
  UPSTREAM MLIRComplexDialect MLIRFuncDialect MLIRFuncInlinerExtension
           MLIRIndexDialect MLIRMLProgramDialect MLIRParser MLIRTransforms)

# Apart from the passes, so that a compiler that embeds those links no interpreter.
add_fa3_library(FA3Compilation
  Compilation.cpp
  LINKS FA3HostInterpreter FA3Pipeline)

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
