add_executable(fa3-opt fa3-opt/fa3-opt.cpp)
fa3_link_mlir(fa3-opt MLIROptLib MLIRRegisterAllDialects
              MLIRRegisterAllExtensions MLIRRegisterAllPasses)
