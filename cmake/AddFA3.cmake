# Helpers that declare fa3's generated files and libraries.

include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
                    ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)
add_compile_options(-Wall -Wextra -Wno-unused-parameter -ffunction-sections
                    -fdata-sections
                    $<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()
# Released MLIR has no assertions, but those in its headers catch a bad cast<>
# in our code.
string(REPLACE "-O3 -DNDEBUG" "-O1" CMAKE_CXX_FLAGS_RELEASE
       "${CMAKE_CXX_FLAGS_RELEASE}")

if(FA3_SANITIZE)
  set(FA3_SANITIZER_FLAGS -fsanitize=address,undefined)
  # UBSan's function check looks for a signature before code that the JIT made.
  add_compile_options(${FA3_SANITIZER_FLAGS} -fno-sanitize=function
                      -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(${FA3_SANITIZER_FLAGS})
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld FA3_HAVE_LLD)
if(FA3_HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()

add_custom_target(FA3Generated)

# fa3_tablegen(<file.td> <output> <flags> [<output> <flags>...])
function(fa3_tablegen definitions)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    cmake_path(REPLACE_FILENAME definitions ${output} OUTPUT_VARIABLE output)
    cmake_path(GET output PARENT_PATH directory)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory})
    mlir_tablegen(${output} ${flags})
  endwhile()
  string(MAKE_C_IDENTIFIER "FA3 ${definitions}" target)
  add_public_tablegen_target(${target})
  add_dependencies(FA3Generated ${target})
endfunction()

# Parsing MLIR's headers takes most of a file's compile time.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(FA3Precompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_precompile_headers(FA3Precompiled PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/GPU/IR/GPUDialect.h>
  <mlir/Dialect/LLVMIR/NVVMDialect.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/NVGPU/IR/NVGPUDialect.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>)

# add_fa3_library(<name> <sources>... [LINKS <fa3 libraries>...]
#                 [UPSTREAM <MLIR libraries>...])
#
# The UPSTREAM libraries are only recorded, so that one set of objects can be
# linked against either the shared or the static MLIR.
function(add_fa3_library name)
  cmake_parse_arguments(ARG "" "" "LINKS;UPSTREAM" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_dependencies(${name} FA3Generated)
  target_precompile_headers(${name} REUSE_FROM FA3Precompiled)
  target_link_libraries(${name} PUBLIC ${ARG_LINKS})
  set_property(GLOBAL APPEND PROPERTY FA3_UPSTREAM_LIBS ${ARG_UPSTREAM})
  set_property(GLOBAL APPEND PROPERTY FA3_LIBS ${name})
  install(TARGETS ${name} EXPORT FA3CompilerTargets)
endfunction()

# Links fa3's libraries and then those given, as a one-pass linker needs them.
function(fa3_link_before target)
  get_property(own GLOBAL PROPERTY FA3_LIBS)
  list(REVERSE own)
  target_link_libraries(${target} PRIVATE ${own} ${ARGN})
endfunction()

set(FA3_LLVM_COMPONENTS NVPTXCodeGen NVPTXDesc NVPTXInfo Passes IRReader Linker
    FrontendOpenMP OrcJIT nativecodegen)
foreach(listener PerfJITEvents IntelJITEvents)
  if(TARGET LLVM${listener})
    list(APPEND FA3_LLVM_COMPONENTS ${listener})
  endif()
endforeach()

if(TARGET MLIR AND TARGET LLVM)
  set(FA3_SHARED_MLIR ON)
endif()

# Gives the shared MLIR, or if there is none the parts that fa3 needs and those
# given.
function(fa3_get_upstream result)
  get_property(libraries GLOBAL PROPERTY FA3_UPSTREAM_LIBS)
  llvm_map_components_to_libnames(llvm ${FA3_LLVM_COMPONENTS})
  if(FA3_SHARED_MLIR)
    set(${result} MLIRExecutionEngine MLIR LLVM PARENT_SCOPE)
  else()
    set(${result} ${libraries} ${ARGN} ${llvm} PARENT_SCOPE)
  endif()
endfunction()

function(fa3_link_mlir target)
  fa3_get_upstream(upstream ${ARGN})
  fa3_link_before(${target} ${upstream})
endfunction()

# add_fa3_tool(<name> <function in Tools.h> <sources>...)
#
# The objects of the sources also go into the Python package's library.
function(add_fa3_tool name function)
  add_library(${name}-objects OBJECT ${ARGN})
  add_dependencies(${name}-objects FA3Generated)
  target_precompile_headers(${name}-objects REUSE_FROM FA3Precompiled)
  set_property(GLOBAL APPEND PROPERTY FA3_TOOL_OBJECTS ${name}-objects)
  add_executable(${name} Main.cpp $<TARGET_OBJECTS:${name}-objects>
                 $<TARGET_OBJECTS:FA3CommandLine>)
  add_executable(FA3::${name} ALIAS ${name})
  target_compile_definitions(${name} PRIVATE FA3_TOOL=${function})
  fa3_link_mlir(${name} MLIRLspServerLib MLIROptLib MLIRRegisterAllDialects
                MLIRRegisterAllExtensions MLIRRegisterAllPasses)
  install(TARGETS ${name} EXPORT FA3RuntimeTargets)
endfunction()

# Offers a library as FA3::<name>, both installed and in a parent project.
function(fa3_publish target name exports)
  add_library(FA3::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_options(${target} INTERFACE ${FA3_SANITIZER_FLAGS})
  install(TARGETS ${target} EXPORT ${exports})
endfunction()

# Hides the symbols of a shared library that `script` does not name.
function(fa3_export_only target script)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
endfunction()

# Links fa3, MLIR with the parts given, and LLVM statically. MLIR's imported
# targets name the shared LLVM, so their archives are collected here and linked
# by path.
function(fa3_link_mlir_statically target)
  get_property(pending GLOBAL PROPERTY FA3_UPSTREAM_LIBS)
  llvm_map_components_to_libnames(llvm ${FA3_LLVM_COMPONENTS})
  list(APPEND pending ${ARGN} ${llvm})
  while(pending)
    list(POP_FRONT pending library)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" library ${library})
    if(library IN_LIST seen OR library MATCHES "^(LLVM|MLIR)$")
      continue()
    endif()
    list(APPEND seen ${library})
    # Not every system has zstd.
    if(library STREQUAL "zstd::libzstd_shared" AND TARGET zstd::libzstd_static)
      set(library zstd::libzstd_static)
    endif()
    if(NOT library MATCHES "^(MLIR|LLVM)")
      list(APPEND system ${library})
      continue()
    endif()
    get_target_property(type ${library} TYPE)
    if(NOT type STREQUAL "INTERFACE_LIBRARY")
      list(APPEND archives $<TARGET_FILE:${library}>)
    endif()
    get_target_property(needed ${library} INTERFACE_LINK_LIBRARIES)
    if(needed)
      list(APPEND pending ${needed})
    endif()
  endwhile()
  fa3_link_before(${target}
    -Wl,--start-group ${archives} -Wl,--end-group ${system})
  target_link_options(${target} PRIVATE LINKER:--gc-sections LINKER:--as-needed)
endfunction()
