find_package(Catch2 REQUIRED)

# swell_tests(FOLDER libraries...) makes the test program FOLDER_tests from tests/FOLDER.
function(swell_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE Catch2::Catch2WithMain ${ARGN})
  if(NOT SWELL_SANITIZE)
    target_compile_options(${folder}_tests PRIVATE -O1)  # Halves the time to compile them.
  endif()
  add_test(NAME ${folder} COMMAND ${folder}_tests)
  set_tests_properties(${folder} PROPERTIES TIMEOUT 900)
endfunction()

swell_tests(engine swell_engine)
swell_tests(operators swell_operators)
swell_tests(sink swell_sink)
