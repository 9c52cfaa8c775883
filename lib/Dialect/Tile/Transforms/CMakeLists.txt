add_fa3_library(FA3TileTransforms
  AssignLayouts.cpp
  AssignRings.cpp
  DeferReductions.cpp
  FormClusters.cpp
  Parking.cpp
  Persist.cpp
  PrefetchGathers.cpp
  RingBudget.cpp
  SoftwarePipeline.cpp
  SplitLoops.cpp
  Widening.cpp
  LINKS FA3KernelIR FA3Support FA3TileAnalysis
  UPSTREAM MLIRSCFTransforms)
