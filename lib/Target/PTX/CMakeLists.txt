add_fa3_library(FA3TargetPTX
  Serialize.cpp
  LINKS FA3KernelIR
  UPSTREAM MLIRBuiltinToLLVMIRTranslation MLIRExecutionEngineUtils
           MLIRGPUToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
           MLIRNVVMToLLVMIRTranslation MLIRTargetLLVM)
