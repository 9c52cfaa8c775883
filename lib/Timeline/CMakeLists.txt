# The page is one file, which the library holds as a string.
foreach(part html css js)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/page.${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} page_${part})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/fa3/Timeline/Page.inc
     CONTENT "R\"page(@page@)page\"\n" @ONLY)
add_fa3_library(FA3Timeline
  Export.cpp
  Timeline.cpp
  LINKS FA3KernelIR)
