# The runtime depends on neither LLVM nor a CUDA toolkit.

# It plans every call, and so is worth a longer build than the passes.
add_compile_options($<$<CONFIG:Release>:-O3>)

# The format of packages, which is all that the passes need.
add_library(FA3PackageObjects OBJECT Package.cpp Scalars.cpp Signature.cpp)
add_library(FA3Package STATIC $<TARGET_OBJECTS:FA3PackageObjects>)
install(TARGETS FA3Package EXPORT FA3RuntimeTargets)

# The passes compile the runtime's own copy kernels.
set(copy ${PROJECT_BINARY_DIR}/include/fa3/Runtime/Copy.inc)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/fa3/Runtime)
add_custom_command(OUTPUT ${copy}
  COMMAND fa3-embed ${CMAKE_CURRENT_SOURCE_DIR}/Copy.mlir ${copy}
  DEPENDS fa3-embed Copy.mlir)

add_library(FA3RuntimeObjects OBJECT
  CommandList.cpp
  Driver.cpp
  Executor.cpp
  GpuDevice.cpp
  Launch.cpp
  Runtime.cpp
  Views.cpp
  ${copy})

# The tools link the archive, and compiled programs the shared library, which has
# only the C names.
add_library(FA3RuntimeArchive STATIC $<TARGET_OBJECTS:FA3RuntimeObjects>)
target_link_libraries(FA3RuntimeArchive PUBLIC FA3Package ${CMAKE_DL_LIBS})
install(TARGETS FA3RuntimeArchive EXPORT FA3RuntimeTargets)

add_library(FA3Runtime SHARED
  $<TARGET_OBJECTS:FA3PackageObjects> $<TARGET_OBJECTS:FA3RuntimeObjects>)
set_target_properties(FA3Runtime PROPERTIES SOVERSION 2)
target_link_libraries(FA3Runtime PRIVATE ${CMAKE_DL_LIBS})
fa3_export_only(FA3Runtime ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
fa3_publish(FA3Runtime Runtime FA3RuntimeTargets)
