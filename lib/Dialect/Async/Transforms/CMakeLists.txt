add_fa3_library(FA3AsyncTransforms
  AsyncMma.cpp
  Instrument.cpp
  LowerRings.cpp
  PingPong.cpp
  RingCounters.cpp
  RingGroups.cpp
  TmaBuilder.cpp
  WarpSpecialize.cpp
  LINKS FA3AsyncIR FA3KernelIR FA3Support FA3TileAnalysis
  UPSTREAM MLIRNVVMDialect)
