add_fa3_library(FA3RowsToTile
  Elementwise.cpp
  RowProgram.cpp
  LINKS FA3Support FA3TileIR
  UPSTREAM MLIRLinalgDialect)
