add_subdirectory(Device)
add_subdirectory(Host)
