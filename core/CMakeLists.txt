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
pkg_check_modules(TREE_SITTER REQUIRED tree-sitter)
# The static library parses faster, since its many small functions call each other directly.
find_library(TREE_SITTER_LIBRARY NAMES libtree-sitter.a tree-sitter HINTS ${TREE_SITTER_LIBRARY_DIRS} REQUIRED)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_search_module(HDF5 REQUIRED hdf5-serial hdf5)
# Debian's shared HDF5 loads libcurl and thirty more libraries at every start. The static 1.10 leaves that part out, but
# the static 1.14 needs it too.
if(HDF5_VERSION VERSION_LESS 1.12)
    set(static_hdf5 libhdf5.a)
endif()
find_library(HDF5_LIBRARY NAMES ${static_hdf5} hdf5 HINTS ${HDF5_LIBRARY_DIRS} REQUIRED)
# Debian 13's pkg-config file for this library needs a package that is not installed with it.
find_library(XLSXWRITER_LIBRARY xlsxwriter REQUIRED)
find_path(XLSXWRITER_INCLUDE_DIR xlsxwriter.h REQUIRED)
find_library(SZIP_LIBRARY sz REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_path(DTL_INCLUDE_DIR dtl/dtl.hpp REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
include(source/grammars.cmake)

add_library(npuwb_core STATIC)
target_include_directories(npuwb_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(npuwb_core SYSTEM PRIVATE
    ${DTL_INCLUDE_DIR} ${HDF5_INCLUDE_DIRS} ${PROTOZERO_INCLUDE_DIR} ${TREE_SITTER_INCLUDE_DIRS} ${XLSXWRITER_INCLUDE_DIR})
target_link_libraries(npuwb_core
    PUBLIC nlohmann_json::nlohmann_json fmt::fmt
    PRIVATE npuwb_resources ${HDF5_LIBRARY} ${SZIP_LIBRARY} ${CMAKE_DL_LIBS}
            Eigen3::Eigen FastFloat::fast_float OpenSSL::Crypto TBB::tbb ZLIB::ZLIB
            PkgConfig::LIBZIP PkgConfig::RE2 ${XLSXWRITER_LIBRARY} ${TREE_SITTER_LIBRARY}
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
set(eigen_source ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/metrics/eigen_kernels.cpp)
list(REMOVE_ITEM sources ${light_sources} ${eigen_source})
target_sources(npuwb_core PRIVATE ${sources})
unite_by_folder(npuwb_core ${CMAKE_CURRENT_SOURCE_DIR})
target_sources(npuwb_core PRIVATE $<TARGET_OBJECTS:npuwb_core_light>)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS NPUWB_VERSION="${PROJECT_VERSION}")
# These hold the loops that run once a value, which GCC vectorises only at -O3.
set_source_files_properties(tensor/dtype.cpp tensor/json_lexer.cpp tensor/value_store.cpp
    accuracy/metrics/block_kernel.cpp PROPERTIES COMPILE_OPTIONS -O3)

# The linker keeps one copy of each inline function. If that were one built for wider vectors, an older processor would
# stop at it. So all that such a build holds is made private to it, except its one entry.
function(add_eigen_kernels name)
    add_library(npuwb_eigen_${name} OBJECT ${eigen_source})
    set_target_properties(npuwb_eigen_${name} PROPERTIES UNITY_BUILD OFF INTERPROCEDURAL_OPTIMIZATION OFF)
    target_include_directories(npuwb_eigen_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(npuwb_eigen_${name} PRIVATE Eigen3::Eigen)
    target_compile_definitions(npuwb_eigen_${name} PRIVATE NPUWB_KERNELS_NAME=eigenKernels${name})
    # GCC 12 warns of its own AVX-512 headers.
    target_compile_options(npuwb_eigen_${name} PRIVATE -O3 -Wno-uninitialized ${ARGN})
    set(private_object ${CMAKE_CURRENT_BINARY_DIR}/eigen_kernels_${name}.o)
    add_custom_command(OUTPUT ${private_object}
        COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=eigenKernels${name}
                $<TARGET_OBJECTS:npuwb_eigen_${name}> ${private_object}
        DEPENDS npuwb_eigen_${name} $<TARGET_OBJECTS:npuwb_eigen_${name}>
        VERBATIM)
    target_sources(npuwb_core PRIVATE ${private_object})
endfunction()

add_eigen_kernels(Baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_eigen_kernels(Avx2 -mavx2 -mfma)
    add_eigen_kernels(Avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
endif()
