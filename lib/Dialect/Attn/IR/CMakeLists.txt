add_fa3_library(FA3AttnIR
  AttentionSyntax.cpp
  AttnOps.cpp
  AttnTiling.cpp
  Coverage.cpp
  JoinOps.cpp
  MergeOp.cpp
  PlainReads.cpp
  UPSTREAM MLIRTensorDialect MLIRTilingInterface)
