add_fa3_library(FA3AsyncIR
  Async.cpp
  LINKS FA3TileIR
  UPSTREAM MLIRNVGPUDialect)
