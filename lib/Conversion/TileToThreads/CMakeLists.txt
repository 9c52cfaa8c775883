add_fa3_library(FA3TileToThreads
  AccessesToThreads.cpp
  ClustersToThreads.cpp
  MmaToThreads.cpp
  OperandsToThreads.cpp
  RolesToThreads.cpp
  SlotsToThreads.cpp
  TanhToThreads.cpp
  TilesToThreads.cpp
  ToThreads.cpp
  WidenToThreads.cpp
  LINKS FA3AsyncIR FA3KernelIR FA3Support
  UPSTREAM MLIRVectorDialect)
