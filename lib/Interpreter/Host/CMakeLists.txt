add_fa3_library(FA3HostInterpreter
  CpuExecutor.cpp
  GpuExecutor.cpp
  HostCalls.cpp
  HostLowering.cpp
  HostProgram.cpp
  Runner.cpp
  LINKS FA3DeviceInterpreter FA3RuntimeArchive FA3Support FA3TargetProgram
  UPSTREAM MLIRAffineToStandard MLIRArithValueBoundsOpInterfaceImpl
           MLIRBufferizationTransforms MLIRControlFlowTransforms
           MLIRExecutionEngine MLIRFuncToLLVM MLIRIndexToLLVM
           MLIRLinalgTransforms MLIRMathToLibm MLIRMemRefTransforms
           MLIRReconcileUnrealizedCasts MLIRTensorInferTypeOpInterfaceImpl
           MLIRTensorTransforms)
