add_fa3_library(FA3AttnAnalysis
  Derivative.cpp
  DeviceRegions.cpp
  Dropout.cpp
  FloatTolerance.cpp
  KeySchedule.cpp
  MaskBounds.cpp
  MaskFormula.cpp
  NormalizeRegion.cpp
  Regions.cpp
  Scale.cpp
  Schedule.cpp
  TileModel.cpp
  TileShape.cpp
  WorkItems.cpp
  LINKS FA3AttnIR FA3KernelIR FA3Support FA3TileAnalysis
  UPSTREAM MLIRAffineUtils MLIRLinalgDialect MLIRTransformUtils)
