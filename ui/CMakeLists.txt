# QScintilla ships neither a CMake nor a pkg-config file; its headers are among Qt's.
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(npuwb_ui STATIC ${sources})
set_target_properties(npuwb_ui PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
unite_by_folder(npuwb_ui ${CMAKE_CURRENT_SOURCE_DIR})
optimise_lightly(npuwb_ui)
target_compile_definitions(npuwb_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(npuwb_ui PUBLIC npuwb_core Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg ${QSCINTILLA_LIBRARY})
