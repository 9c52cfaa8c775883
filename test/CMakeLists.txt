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
add_dependencies(check-fa3 fa3-opt fa3-run fa3-compile fa3-lsp-server
                 fa3-layout-coverage FA3FakeDriver FA3Reference FA3Runtime)
if(TARGET FA3Plugin)
  add_dependencies(check-fa3 FA3Plugin)
endif()

if(FA3_BUILD_PYTHON)
  add_dependencies(check-fa3 FA3Python)
  add_custom_command(TARGET check-fa3 POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
            ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/python/run.py
    VERBATIM)
endif()

# Nothing builds this, as the tests compile these files against an installed copy.
# It gives clang-tidy and editors their flags.
file(GLOB_RECURSE embedders ../examples/*.c ../examples/*.cpp Embedding/*.c)
add_library(FA3Embedders OBJECT EXCLUDE_FROM_ALL ${embedders})
target_include_directories(FA3Embedders PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers)
set(headers)
foreach(pair "attention;${PROJECT_SOURCE_DIR}/examples/causal.mlir"
             "views;${CMAKE_CURRENT_SOURCE_DIR}/Embedding/views.mlir")
  list(POP_FRONT pair name source)
  add_custom_command(OUTPUT headers/${name}.h
    COMMAND ${CMAKE_COMMAND} -E make_directory headers
    COMMAND fa3-compile ${source} -o headers/${name}.o
    DEPENDS fa3-compile ${source})
  list(APPEND headers headers/${name}.h)
endforeach()
add_custom_target(FA3EmbedderHeaders DEPENDS ${headers})
