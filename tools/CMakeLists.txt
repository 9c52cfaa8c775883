add_executable(fa3-opt fa3-opt/fa3-opt.cpp)
fa3_link_mlir(fa3-opt MLIROptLib MLIRRegisterAllDialects
              MLIRRegisterAllExtensions MLIRRegisterAllPasses)

add_executable(fa3-run
  fa3-run/fa3-run.cpp
  fa3-run/Npy.cpp
  fa3-run/RandomInput.cpp
  fa3-run/Stages.cpp)
fa3_link_mlir(fa3-run MLIRRegisterAllDialects)
