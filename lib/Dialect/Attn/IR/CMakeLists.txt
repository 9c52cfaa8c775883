add_fa3_library(FA3AttnIR
  AttentionSyntax.cpp
  AttnOps.cpp
  AttnTiling.cpp
  Coverage.cpp
  JoinOps.cpp
  PlainReads.cpp
  RowOps.cpp
  StructuredVerifiers.cpp
  LINKS FA3TileIR
  UPSTREAM MLIRTensorDialect MLIRTilingInterface MLIRTransformUtils)
