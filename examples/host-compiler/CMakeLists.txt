cmake_minimum_required(VERSION 3.24)
project(host-compiler LANGUAGES C CXX)

set(FA3_SOURCE_DIR "" CACHE PATH "Build fa3 from here, and not find it installed")
if(FA3_SOURCE_DIR)
  add_subdirectory(${FA3_SOURCE_DIR} fa3)
else()
  find_package(FA3 CONFIG REQUIRED)
endif()

add_executable(host-compiler host-compiler.cpp)
target_link_libraries(host-compiler PRIVATE FA3::Compiler)

find_program(LLC llc HINTS ${MLIR_DIR}/../../../bin REQUIRED)
add_custom_command(OUTPUT block.o
  COMMAND host-compiler ${PROJECT_SOURCE_DIR}/block.mlir > block.ll
  COMMAND ${LLC} --filetype=obj --relocation-model=pic block.ll -o block.o
  DEPENDS host-compiler block.mlir)

add_executable(block block.o run-block.c gpu-runtime.c)
target_link_libraries(block PRIVATE FA3::Runtime ${CMAKE_DL_LIBS})
