# Compiles the files of this folder into the binaries, so that they work wherever they are copied.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    facts/* i18n/*.po icons/* probes/*.sh python/*.py samples/* styles/* templates/*)
list(FILTER files EXCLUDE REGEX "README\\.md$")

foreach(name IN LISTS files)
    string(MAKE_C_IDENTIFIER "npuwb_${name}" symbol)
    string(APPEND DEFINITIONS "EMBED(${symbol}, \"${CMAKE_CURRENT_SOURCE_DIR}/${name}\")\n")
    string(APPEND ENTRIES "        {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    list(APPEND paths ${CMAKE_CURRENT_SOURCE_DIR}/${name})
endforeach()
configure_file(embedded.cpp.in embedded.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES OBJECT_DEPENDS "${paths}")

add_library(npuwb_resources STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(npuwb_resources PRIVATE ${PROJECT_SOURCE_DIR})
# Neither a compiler cache nor a unity build sees the files that the assembler includes.
set_target_properties(npuwb_resources PROPERTIES CXX_COMPILER_LAUNCHER "" UNITY_BUILD OFF)
