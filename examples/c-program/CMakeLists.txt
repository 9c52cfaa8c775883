cmake_minimum_required(VERSION 3.24)
project(c-program LANGUAGES C)

find_package(FA3 CONFIG REQUIRED COMPONENTS Runtime)

add_custom_command(OUTPUT attention.o attention.h
  COMMAND FA3::fa3-compile ${PROJECT_SOURCE_DIR}/../causal.mlir -o attention.o
  DEPENDS ../causal.mlir)

add_executable(c-program main.c attention.h attention.o)
target_include_directories(c-program PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(c-program PRIVATE FA3::Runtime ${CMAKE_DL_LIBS} m)
