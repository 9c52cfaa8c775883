add_fa3_library(FA3Support
  IndexBuilder.cpp
  LinearExpr.cpp
  OutputFiles.cpp
  UPSTREAM MLIRArithDialect MLIRSCFDialect)
