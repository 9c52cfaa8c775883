# The runtime depends on neither LLVM nor a CUDA toolkit. The compiler links the
# archive, and compiled programs the shared library, which has only the C names.
add_library(FA3RuntimeObjects OBJECT
  Driver.cpp Generated.cpp Launch.cpp Recipe.cpp Runtime.cpp Staging.cpp)

add_library(FA3RuntimeArchive STATIC $<TARGET_OBJECTS:FA3RuntimeObjects>)
target_link_libraries(FA3RuntimeArchive PUBLIC ${CMAKE_DL_LIBS})
install(TARGETS FA3RuntimeArchive EXPORT FA3RuntimeTargets)

add_library(FA3Runtime SHARED $<TARGET_OBJECTS:FA3RuntimeObjects>)
set_target_properties(FA3Runtime PROPERTIES SOVERSION 1)
target_link_libraries(FA3Runtime PRIVATE ${CMAKE_DL_LIBS})
fa3_export_only(FA3Runtime ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
fa3_publish(FA3Runtime Runtime FA3RuntimeTargets)
