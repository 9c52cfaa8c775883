add_fa3_library(FA3AttnToTile
  Decompose.cpp
  MergeTiles.cpp
  OnlineSoftmaxStep.cpp
  RegionEvaluator.cpp
  SliceAccesses.cpp
  TileMask.cpp
  LINKS FA3AttnAnalysis)
