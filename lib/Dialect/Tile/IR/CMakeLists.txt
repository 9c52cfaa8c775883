add_fa3_library(FA3TileIR
  TileLayouts.cpp
  TileOps.cpp
  LINKS FA3Support)
