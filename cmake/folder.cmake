# swell_sources(TARGET sources...) adds the sources, those of each folder compiled as one file: most
# of the time to compile a small file goes on the headers that its neighbours also need. So a name
# that is private to a file has to be unique in its folder.
function(swell_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SWELL_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

# swell_folder(NAME libraries...) makes the library swell_NAME from the sources in the folder NAME.
function(swell_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|module/[^/]*)\\.cpp$")
  add_library(swell_${name} STATIC)
  swell_sources(swell_${name} ${sources})
  target_include_directories(swell_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  if(name IN_LIST SWELL_CONTROL_FOLDERS)
    swell_compile_as(swell_${name} control)
    # Most of their time goes on the same templates of JSON and of the plan, in every subfolder.
    set_target_properties(swell_${name} PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 32)
  elseif(SWELL_SANITIZE AND name MATCHES "^(data|format)$")
    swell_compile_as(swell_${name} bytes)
  else()
    swell_compile_as(swell_${name} rows)
  endif()
  target_link_libraries(swell_${name} ${ARGN})
  install(TARGETS swell_${name} EXPORT swell DESTINATION lib/swell COMPONENT dev)
endfunction()

# swell_module_on(NAME FOLDER libraries...) makes swell-NAME.so from FOLDER/module. The program
# loads it on demand.
function(swell_module_on name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/module/*.cpp)
  add_library(swell-${name} MODULE)
  swell_sources(swell-${name} ${sources})
  set_target_properties(swell-${name} PROPERTIES PREFIX "")
  swell_compile_as(swell-${name} rows)
  target_link_libraries(swell-${name} PRIVATE swell_transport ${ARGN})
  add_dependencies(swell swell-${name})
  set_property(GLOBAL APPEND PROPERTY SWELL_MODULES swell-${name})
  install(TARGETS swell-${name} DESTINATION lib/swell COMPONENT program)
endfunction()

# swell_module(NAME FOLDER PACKAGE) does the same, if pkg-config knows PACKAGE.
function(swell_module name folder package)
  pkg_check_modules(${name} IMPORTED_TARGET ${package})
  if(${name}_FOUND)
    swell_module_on(${name} ${folder} PkgConfig::${name})
  else()
    message(WARNING "The ${name} module is left out, since its headers are not installed.")
  endif()
endfunction()
