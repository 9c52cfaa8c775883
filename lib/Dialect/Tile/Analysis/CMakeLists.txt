add_fa3_library(FA3TileAnalysis
  RegisterUse.cpp
  LINKS FA3TileIR
  UPSTREAM MLIRTransformUtils)
