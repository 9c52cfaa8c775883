add_fa3_library(FA3TargetProgram
  Entry.cpp
  KernelPackage.cpp
  LINKS FA3KernelIR)
