add_fa3_library(FA3AttnToTile
  AppendRows.cpp
  BackwardRows.cpp
  BinRows.cpp
  BlockRows.cpp
  ByteWeights.cpp
  Decompose.cpp
  DecomposeGradient.cpp
  DecomposeProducts.cpp
  DecomposeSoftmax.cpp
  GradientStep.cpp
  MergeRows.cpp
  MergeStep.cpp
  OnlineSoftmaxStep.cpp
  RegionEvaluator.cpp
  SliceAccesses.cpp
  TileMask.cpp
  LINKS FA3AttnAnalysis FA3RowsToTile)
