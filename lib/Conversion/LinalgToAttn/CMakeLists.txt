add_fa3_library(FA3LinalgToAttn
  AccessMapper.cpp
  AttentionMatch.cpp
  ConstantPatterns.cpp
  Coordinate.cpp
  ElementFormula.cpp
  ElementTracer.cpp
  FuseAttention.cpp
  LoopNest.cpp
  OperandChoice.cpp
  OperandView.cpp
  RegionBuilder.cpp
  ScoreSplit.cpp
  SoftmaxMatch.cpp
  SymbolicSize.cpp
  LINKS FA3AttnAnalysis)
