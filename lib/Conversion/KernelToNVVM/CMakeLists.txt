add_fa3_library(FA3KernelToNVVM
  AccurateMath.cpp
  ByteFloats.cpp
  ExpandMath.cpp
  GlobalMemory.cpp
  KernelGlobals.cpp
  LineCopies.cpp
  LowerKernel.cpp
  Stamps.cpp
  ToNVVM.cpp
  LINKS FA3TileToThreads
  UPSTREAM MLIRAffineUtils MLIRArithToLLVM MLIRArithTransforms
           MLIRControlFlowToLLVM MLIRMathToLLVM MLIRMathTransforms
           MLIRMemRefToLLVM MLIRNVGPUToNVVM MLIRNVVMToLLVM MLIRSCFToControlFlow
           MLIRUBToLLVM)
