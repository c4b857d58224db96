find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ARCHIVES REQUIRED IMPORTED_TARGET libzip zlib)
include(GoogleTest)

# Test bodies gain nothing from optimisation, and compile in half the time without it.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(npuwb_test_support STATIC ${support_sources})
target_compile_definitions(npuwb_test_support PUBLIC NPUWB_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(npuwb_test_support PUBLIC npuwb_core GTest::gmock PRIVATE PkgConfig::ARCHIVES)

function(add_test_program name folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${name} ${sources})
    unite_by_folder(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    target_link_libraries(${name} PRIVATE npuwb_test_support ${ARGN})
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

add_test_program(core_tests core GTest::gmock_main rapidcheck)
add_dependencies(core_tests npuwb)
add_test_program(cli_tests cli GTest::gmock_main)
add_dependencies(cli_tests npuwb)

add_library(npuwb_fuzz_targets STATIC fuzz/containers.cpp fuzz/targets.cpp)
target_link_libraries(npuwb_fuzz_targets PUBLIC npuwb_core PRIVATE PkgConfig::ARCHIVES)
target_sources(core_tests PRIVATE fuzz/replay_test.cpp)
target_link_libraries(core_tests PRIVATE npuwb_fuzz_targets)
if(NPUWB_SANITIZERS MATCHES fuzzer-no-link)
    add_executable(fuzzer fuzz/fuzzer.cpp)
    target_link_libraries(fuzzer PRIVATE npuwb_fuzz_targets -fsanitize=fuzzer)
endif()

if(NOT NPUWB_SANITIZERS)
    # The sanitizers cannot start under a cap on memory.
    add_test_program(stress_tests stress GTest::gmock_main)
    add_dependencies(stress_tests npuwb)

    # Ported scripts under real TensorFlow. Without its environments these skip, and say so.
    find_program(PYTHON_PROGRAM python3 HINTS /usr/bin REQUIRED)
    set(script_environment NPUWB=$<TARGET_FILE:npuwb> NPUWB_LANG=en LC_ALL=C.UTF-8)
    # Each file is a test of its own, so that CTest can keep all cores busy. The cost starts them first.
    file(GLOB tensorflow_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tensorflow tensorflow/test_*.py)
    foreach(file IN LISTS tensorflow_tests)
        string(REGEX REPLACE "^test_(.*)\\.py$" "TensorFlow.\\1" name ${file})
        add_test(NAME ${name}
            COMMAND ${PYTHON_PROGRAM} -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/tensorflow -p ${file})
        set_tests_properties(${name} PROPERTIES
            ENVIRONMENT "${script_environment}" SKIP_REGULAR_EXPRESSION "OK \\(skipped=" TIMEOUT 1200 COST 100)
    endforeach()
    add_test(NAME PlantedFaults COMMAND ${PYTHON_PROGRAM} -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/dumps)
    set_tests_properties(PlantedFaults PROPERTIES
        ENVIRONMENT "${script_environment};OPENBLAS_NUM_THREADS=1" TIMEOUT 600 COST 40)
    add_test(NAME Verdicts COMMAND ${PYTHON_PROGRAM} -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/verdicts)
    set_tests_properties(Verdicts PROPERTIES
        ENVIRONMENT "${script_environment};OPENBLAS_NUM_THREADS=1" TIMEOUT 600 COST 30)
    add_test(NAME Guide COMMAND ${PYTHON_PROGRAM} -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/guide)
    set_tests_properties(Guide PROPERTIES ENVIRONMENT "${script_environment}")
    add_test(NAME Safety COMMAND ${PYTHON_PROGRAM} -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/safety)
    set_tests_properties(Safety PROPERTIES
        ENVIRONMENT "${script_environment};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/tensorflow" TIMEOUT 900 COST 50)
endif()

if(NPUWB_GUI)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    add_test_program(ui_tests ui npuwb_ui Qt6::Test)
    add_dependencies(ui_tests npuwb npu-workbench)
    add_executable(image_steps bench/image_steps.cpp)
    target_link_libraries(image_steps PRIVATE npuwb_ui)
endif()
