add_library(FA3CommandLine OBJECT CommandLine.cpp)
target_compile_definitions(FA3CommandLine PRIVATE FA3_VERSION="${PROJECT_VERSION}")
set_property(GLOBAL APPEND PROPERTY FA3_TOOL_OBJECTS FA3CommandLine)

add_fa3_tool(fa3-opt runOpt fa3-opt/fa3-opt.cpp)

add_fa3_tool(fa3-run runRunner
  fa3-run/fa3-run.cpp
  fa3-run/Npy.cpp
  fa3-run/RandomInput.cpp
  fa3-run/Stages.cpp)

add_fa3_tool(fa3-compile runCompiler
  fa3-compile/fa3-compile.cpp
  fa3-compile/Object.cpp)

add_fa3_tool(fa3-lsp-server runLspServer fa3-lsp-server/fa3-lsp-server.cpp)

# A plugin must share the MLIR of the mlir-opt that loads it.
if(FA3_SHARED_MLIR)
  add_library(FA3Plugin MODULE fa3-plugin/Plugin.cpp)
  set_target_properties(FA3Plugin PROPERTIES PREFIX "")
  target_compile_definitions(FA3Plugin PRIVATE FA3_VERSION="${PROJECT_VERSION}")
  target_link_libraries(FA3Plugin PRIVATE FA3Compiler)
  install(TARGETS FA3Plugin DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

# Runs during the build, to compile the kernels that the runtime holds.
add_executable(fa3-embed fa3-embed/fa3-embed.cpp)
add_dependencies(fa3-embed FA3Generated)
set_target_properties(fa3-embed PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
fa3_get_upstream(upstream)
target_link_libraries(fa3-embed PRIVATE FA3Pipeline ${upstream})
