add_fa3_library(FA3TargetProgram
  PackageBuilder.cpp
  PackagePrograms.cpp
  Placement.cpp
  TranslateBody.cpp
  LINKS FA3KernelIR
  UPSTREAM MLIRControlFlowDialect MLIRLinalgDialect)
