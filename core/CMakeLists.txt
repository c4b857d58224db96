find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(pugixml REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
# libzip's own CMake file demands command-line tools that Debian packages apart.
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(XLSXWRITER REQUIRED IMPORTED_TARGET xlsxwriter)
pkg_check_modules(TREE_SITTER REQUIRED IMPORTED_TARGET tree-sitter)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
include(source/grammars.cmake)

add_library(npuwb_core STATIC)
target_include_directories(npuwb_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(npuwb_core SYSTEM PRIVATE ${DTL_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(npuwb_core
    PUBLIC nlohmann_json::nlohmann_json fmt::fmt
    PRIVATE npuwb_resources Eigen3::Eigen FastFloat::fast_float OpenSSL::Crypto TBB::tbb ZLIB::ZLIB
            PkgConfig::LIBZIP PkgConfig::RE2 PkgConfig::XLSXWRITER PkgConfig::TREE_SITTER
            ${UNISTRING_LIBRARY} npuwb_grammars pugixml::pugixml)

# These folders only arrange work and word its results. The others read bulk data.
file(GLOB_RECURSE light_sources CONFIGURE_DEPENDS
    adapter/*.cpp environment/*.cpp host/*.cpp project/*.cpp request/*.cpp runs/*.cpp)
add_library(npuwb_core_light OBJECT ${light_sources})
unite_by_folder(npuwb_core_light ${CMAKE_CURRENT_SOURCE_DIR})
optimise_lightly(npuwb_core_light)
target_include_directories(npuwb_core_light PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(npuwb_core_light PRIVATE nlohmann_json::nlohmann_json fmt::fmt PkgConfig::RE2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${light_sources})
target_sources(npuwb_core PRIVATE ${sources})
unite_by_folder(npuwb_core ${CMAKE_CURRENT_SOURCE_DIR})
target_sources(npuwb_core PRIVATE $<TARGET_OBJECTS:npuwb_core_light>)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS NPUWB_VERSION="${PROJECT_VERSION}")
# These hold the loops that run once a value, which GCC vectorises only at -O3.
set_source_files_properties(tensor/dtype.cpp accuracy/metrics/block_kernel.cpp PROPERTIES COMPILE_OPTIONS -O3)
