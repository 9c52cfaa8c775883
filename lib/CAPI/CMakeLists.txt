add_fa3_library(FA3CInterface
  Compiler.cpp
  Registration.cpp
  LINKS FA3Compilation)

add_library(FA3CAPI INTERFACE)
# As a target, MLIR's C API would bring static copies of what the shared MLIR has.
target_link_libraries(FA3CAPI INTERFACE FA3CInterface
  $<IF:$<BOOL:${FA3_SHARED_MLIR}>,$<TARGET_FILE:MLIRCAPIIR>,MLIRCAPIIR> FA3Compiler)
fa3_publish(FA3CAPI CAPI FA3CompilerTargets)
