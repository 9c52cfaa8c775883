# The runtime depends on neither LLVM nor a CUDA toolkit.
add_library(FA3Runtime STATIC Driver.cpp Launch.cpp Recipe.cpp Runtime.cpp)
target_link_libraries(FA3Runtime PUBLIC ${CMAKE_DL_LIBS})
