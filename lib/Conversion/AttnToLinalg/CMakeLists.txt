add_fa3_library(FA3AttnToLinalg
  AttnToLinalg.cpp
  DecomposeAttention.cpp
  DecomposeRows.cpp
  DenseBatch.cpp
  LoopSpace.cpp
  LINKS FA3AttnAnalysis
  UPSTREAM MLIRSCFDialect)
