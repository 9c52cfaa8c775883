add_fa3_library(FA3AttnTransforms
  Differentiate.cpp
  IntegerWidths.cpp
  KernelSet.cpp
  KeyLoop.cpp
  LaunchChecks.cpp
  OnlineSoftmax.cpp
  Outline.cpp
  OutlineCopies.cpp
  PackHeads.cpp
  ParameterGradients.cpp
  QueryGradient.cpp
  QuerySum.cpp
  ScheduleCalls.cpp
  SplitKeys.cpp
  TileGradient.cpp
  TileLoops.cpp
  LINKS FA3AttnAnalysis)
