add_fa3_library(FA3KernelIR
  Bufferization.cpp
  Kernel.cpp
  Operands.cpp
  LINKS FA3Package
  UPSTREAM MLIRBufferizationDialect MLIRGPUDialect)
