add_subdirectory(Kernel)
add_subdirectory(Tile)
add_subdirectory(Async)
add_subdirectory(Attn)
