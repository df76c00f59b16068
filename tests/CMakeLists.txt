find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_LESS 3)
  swell_precompile(tests HEADERS <catch2/catch.hpp> LINK Catch2::Catch2WithMain)
else()
  swell_precompile(tests HEADERS <catch2/catch_all.hpp> LINK Catch2::Catch2WithMain)
endif()

# These tests start no thread, so ThreadSanitizer would have nothing to watch.
set(one_thread data expr loadgen plan query deploy conformance sim)

# A test with this tag is about size, and runs the same lines as smaller ones.
if(SWELL_SANITIZE)
  set(left_out "~[large]~[.]")
endif()

# swell_tests(FOLDER libraries...) makes the test program FOLDER_tests from tests/FOLDER.
function(swell_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests)
  swell_sources(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE Catch2::Catch2WithMain ${ARGN})
  swell_compile_as(${folder}_tests tests)
  # Beside the transports' modules, which a program looks for in its own folder.
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(SWELL_SANITIZE STREQUAL thread AND folder IN_LIST one_thread)
    set_property(TARGET ${folder}_tests PROPERTY EXCLUDE_FROM_ALL ON)
  else()
    add_test(NAME ${folder} COMMAND ${folder}_tests ${left_out})
    set_tests_properties(${folder} PROPERTIES TIMEOUT 900)
  endif()
endfunction()

foreach(folder transport data engine format source operators sink loadgen query deploy library)
  swell_tests(${folder} swell_${folder})
endforeach()

target_link_libraries(format_tests PRIVATE swell_source swell_sink)
target_link_libraries(operators_tests PRIVATE swell_plan)

add_executable(testing_swell e2e/testing_swell.cpp)
target_link_libraries(testing_swell PRIVATE swell::swell)
swell_compile_as(testing_swell tests)
set_target_properties(testing_swell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Its header is not installed, so the release test cannot build it apart.
add_executable(released_channel release/0.1.0/examples/channel.cpp)
target_link_libraries(released_channel PRIVATE swell_transport)
swell_compile_as(released_channel tests)
set_target_properties(released_channel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

swell_tests(conformance swell_engine)
target_sources(conformance_tests PRIVATE sim/network.cpp)
swell_tests(sim swell_deploy)
# Sanitizers make it many times slower, and need few seeds to reach every line.
set(seeds 200)
if(SWELL_SANITIZE)
  set(seeds 10)
endif()
target_compile_definitions(sim_tests PRIVATE SWELL_SEEDS=${seeds})
if(TEST sim)
  set_tests_properties(sim PROPERTIES COST 100)  # It takes longest, so it starts first.
endif()

# Tests preload these, which a sanitizer does not allow.
if(NOT SWELL_SANITIZE)
  set(preloaded count_allocations faulty_system)
  if(TARGET swell-libfabric)
    list(APPEND preloaded watch_fabric)
  endif()
  foreach(name ${preloaded})
    add_library(${name} MODULE e2e/${name}.cpp)
    set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  endforeach()
endif()
