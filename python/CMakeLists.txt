# Assembles an importable package in the build tree: the Python files, and one
# library that holds the compiler and the runtime and needs no LLVM installed.
set(package ${PROJECT_BINARY_DIR}/python/fa3)

add_library(FA3Python MODULE native/Bridge.cpp native/Calls.cpp
            native/OldGlibc.cpp native/Recording.cpp native/Tools.cpp)
get_property(tools GLOBAL PROPERTY FA3_TOOL_OBJECTS)
target_link_libraries(FA3Python PRIVATE ${tools})
target_precompile_headers(FA3Python REUSE_FROM FA3Precompiled)
set_target_properties(FA3Python PROPERTIES
  OUTPUT_NAME fa3 LIBRARY_OUTPUT_DIRECTORY ${package} DEFINE_SYMBOL "")
# A PyTorch process already holds Triton's LLVM, so ours stays hidden.
fa3_export_only(FA3Python ${PROJECT_SOURCE_DIR}/lib/Runtime/exports.map)
fa3_link_mlir_statically(FA3Python
  LLVMSupportLSP MLIRLspServerLib MLIROptLib)
# Tools.cpp says why static destructors are intercepted.
target_link_options(FA3Python PRIVATE
  LINKER:--undefined=fa3ProgramCreate LINKER:--no-undefined LINKER:--wrap=__cxa_atexit
  $<$<CONFIG:Release>:LINKER:--strip-all>)

# Older systems lack these, and so could not load the wheel.
target_link_options(FA3Python PRIVATE -static-libstdc++ LINKER:--wrap=arc4random)

# The disk cache keys kernels on the compiler that made them.
add_custom_command(TARGET FA3Python POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E sha256sum libfa3.so > libfa3.sha256
  WORKING_DIRECTORY ${package})
install(FILES ${package}/libfa3.so ${package}/libfa3.sha256
        DESTINATION fa3 COMPONENT Wheel EXCLUDE_FROM_ALL)
install(FILES _fa3_tools.py DESTINATION . COMPONENT Wheel EXCLUDE_FROM_ALL)

# The notices of what the library holds. LLVM's refers to the Apache licence.
set(FA3_NOTICES
  llvm=/usr/share/doc/llvm-22-dev/copyright
  Apache-2.0=/usr/share/common-licenses/Apache-2.0
  zstd=/usr/share/doc/libzstd-dev/copyright
  CACHE STRING "The notices for the wheel, each as <name>=<file>")
foreach(notice ${FA3_NOTICES})
  string(REGEX MATCH "^([^=]*)=(.*)$" notice ${notice})
  file(REAL_PATH ${CMAKE_MATCH_2} path)
  install(FILES ${path} DESTINATION fa3/notices RENAME ${CMAKE_MATCH_1}.txt
          COMPONENT Wheel EXCLUDE_FROM_ALL OPTIONAL)
endforeach()

set(directory ${CMAKE_CURRENT_SOURCE_DIR}/fa3)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${directory} fa3/*.py fa3/py.typed)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH subpackage)
  file(MAKE_DIRECTORY ${package}/${subpackage})
  file(CREATE_LINK ${directory}/${source} ${package}/${source} SYMBOLIC)
endforeach()
