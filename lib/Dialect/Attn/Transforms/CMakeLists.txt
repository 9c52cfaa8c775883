add_fa3_library(FA3AttnTransforms
  IntegerWidths.cpp
  KernelSet.cpp
  LaunchChecks.cpp
  OnlineSoftmax.cpp
  Outline.cpp
  OutlineCopies.cpp
  PackHeads.cpp
  ScheduleCalls.cpp
  SplitKeys.cpp
  TileLoops.cpp
  LINKS FA3AttnAnalysis)
