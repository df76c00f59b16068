# swell_folder(NAME libraries...) makes the library swell_NAME from the sources in the folder NAME.
function(swell_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(swell_${name} STATIC ${sources})
  target_include_directories(swell_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(swell_${name} PRIVATE ${SWELL_WARNINGS})
  target_link_libraries(swell_${name} ${ARGN})
endfunction()
