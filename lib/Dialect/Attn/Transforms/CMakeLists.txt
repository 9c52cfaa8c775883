add_fa3_library(FA3AttnTransforms
  IntegerWidths.cpp
  LaunchChecks.cpp
  OnlineSoftmax.cpp
  Outline.cpp
  PackHeads.cpp
  SplitKeys.cpp
  TileLoops.cpp
  LINKS FA3AttnAnalysis)
