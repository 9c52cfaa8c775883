cmake_minimum_required(VERSION 3.24)
project(c-api LANGUAGES C CXX)

find_package(FA3 0.1 CONFIG REQUIRED)
add_executable(c-api main.c)
target_link_libraries(c-api PRIVATE FA3::CAPI)
