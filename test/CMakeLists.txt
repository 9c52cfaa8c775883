find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(FA3_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})

# Stands in for the CUDA driver in the runtime's tests.
add_library(FA3FakeDriver MODULE python/FakeDriver.c)
set_target_properties(FA3FakeDriver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake-driver)

add_executable(fa3-layout-coverage Dialect/Tile/IR/LayoutCoverage.cpp)
add_dependencies(fa3-layout-coverage FA3Generated)
set_target_properties(fa3-layout-coverage PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
fa3_link_mlir(fa3-layout-coverage)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

if(FA3_LIT)
  set(run_lit ${FA3_LIT} -sv --show-unsupported ${CMAKE_CURRENT_BINARY_DIR})
else()
  set(run_lit ${CMAKE_COMMAND} -E echo "The tests need lit: pip install lit"
      COMMAND ${CMAKE_COMMAND} -E false)
endif()
add_custom_target(check-fa3 COMMAND ${run_lit} USES_TERMINAL VERBATIM)
add_dependencies(check-fa3 fa3-opt fa3-run fa3-layout-coverage FA3FakeDriver)

if(FA3_BUILD_PYTHON)
  add_dependencies(check-fa3 FA3Python)
  add_custom_command(TARGET check-fa3 POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
            ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/python/run.py
    VERBATIM)
endif()
