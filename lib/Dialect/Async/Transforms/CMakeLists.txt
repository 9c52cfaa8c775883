add_fa3_library(FA3AsyncTransforms
  AsyncMma.cpp
  ConsumerRings.cpp
  DivideWork.cpp
  HandOver.cpp
  Instrument.cpp
  LowerClusters.cpp
  LowerRings.cpp
  LowerStores.cpp
  PingPong.cpp
  RingCounters.cpp
  RingGroups.cpp
  RoleCopier.cpp
  TmaBuilder.cpp
  WarpSpecialize.cpp
  LINKS FA3AsyncIR FA3KernelIR FA3Support FA3TileAnalysis
  UPSTREAM MLIRNVVMDialect)
