add_fa3_library(FA3AttnToTile
  AppendRows.cpp
  Decompose.cpp
  MergeRows.cpp
  OnlineSoftmaxStep.cpp
  RegionEvaluator.cpp
  SliceAccesses.cpp
  TileMask.cpp
  LINKS FA3AttnAnalysis FA3RowsToTile)
