add_fa3_library(FA3TargetProgram
  PackageBuilder.cpp
  PackagePrograms.cpp
  TranslateBody.cpp
  LINKS FA3KernelIR
  UPSTREAM MLIRControlFlowDialect MLIRLinalgDialect)
