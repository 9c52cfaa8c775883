add_fa3_library(FA3LinalgToAttn
  AccessMapper.cpp
  AttentionBuilder.cpp
  AttentionMatch.cpp
  ConstantPatterns.cpp
  Coordinate.cpp
  ElementFormula.cpp
  ElementTracer.cpp
  FuseAttention.cpp
  GradientMatch.cpp
  KernelLimits.cpp
  LoopNest.cpp
  NearMisses.cpp
  OperandChoice.cpp
  OperandView.cpp
  Polynomial.cpp
  RegionBuilder.cpp
  ReplacedOps.cpp
  ScoreSplit.cpp
  SoftmaxAlgebra.cpp
  SoftmaxMatch.cpp
  SplitContractions.cpp
  SymbolicSize.cpp
  LINKS FA3AttnAnalysis
  UPSTREAM MLIRControlFlowDialect MLIRSCFDialect)
