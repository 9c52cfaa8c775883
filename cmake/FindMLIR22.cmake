# Finds MLIR 22, through MLIR_DIR or where the system's packages put it.

if(NOT MLIR_DIR AND DEFINED ENV{MLIR_DIR})
  set(MLIR_DIR "$ENV{MLIR_DIR}")
endif()
# Given a wrong MLIR_DIR, find_package would quietly pick another MLIR.
if(MLIR_DIR AND NOT EXISTS "${MLIR_DIR}/MLIRConfig.cmake")
  set(problem "MLIR_DIR is '${MLIR_DIR}', which holds no MLIRConfig.cmake.")
else()
  find_package(MLIR CONFIG QUIET HINTS /usr/lib/llvm-22/lib/cmake/mlir)
  if(NOT MLIR_FOUND)
    set(problem "MLIR was not found.")
  elseif(NOT LLVM_VERSION_MAJOR EQUAL 22)
    set(problem "The MLIR in ${MLIR_DIR} is version ${LLVM_PACKAGE_VERSION}.")
  elseif(NOT "NVPTX" IN_LIST LLVM_TARGETS_TO_BUILD)
    set(problem "The MLIR in ${MLIR_DIR} was built without the NVPTX target.")
  endif()
endif()
if(problem)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/getting-mlir.txt advice)
  message(FATAL_ERROR "${problem}\n${advice}")
endif()

# MLIR identifies a trait by its name, which GCC and Clang spell differently.
get_target_property(archive MLIRIR LOCATION)
file(STRINGS ${archive} spelling REGEX "DesiredTypeName = " LIMIT_COUNT 1)
set(mlir_compiler Clang)
if(spelling MATCHES "with DesiredTypeName")
  set(mlir_compiler GNU)
endif()
if(spelling AND NOT CMAKE_CXX_COMPILER_ID MATCHES ${mlir_compiler})
  message(WARNING "MLIR was built by a ${mlir_compiler} compiler, and this is "
    "${CMAKE_CXX_COMPILER_ID}. FA3::CAPI, and any program with hidden symbols, "
    "will not recognize MLIR's traits. For those, set CXX to MLIR's compiler.")
endif()

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
