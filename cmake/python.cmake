# The Python package: its extension, and the program and the modules that it carries. The build
# folder has the package too, in python/swell, made of links.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/swell)
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/engine/*.cpp)
nanobind_add_module(swell_python NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP)
swell_sources(swell_python ${sources})
set_target_properties(swell_python PROPERTIES OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_options(swell_python PRIVATE ${SWELL_WARNINGS})
target_link_libraries(swell_python PRIVATE swell_library swell_data)
target_link_options(swell_python PRIVATE LINKER:--exclude-libs,ALL)
# These are nanobind's own sources, and not ours to lint.
set_property(TARGET nanobind-static PROPERTY EXPORT_COMPILE_COMMANDS OFF)

file(MAKE_DIRECTORY ${package}/lib)
file(CREATE_LINK ${PROJECT_BINARY_DIR} ${package}/bin SYMBOLIC)
file(CREATE_LINK ${PROJECT_BINARY_DIR} ${package}/lib/swell SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/swell/*.*)
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

get_property(modules GLOBAL PROPERTY SWELL_MODULES)
install(TARGETS swell_python DESTINATION swell COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS swell DESTINATION swell/bin COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS ${modules} DESTINATION swell/lib/swell COMPONENT wheel EXCLUDE_FROM_ALL)
if(EXISTS ${PROJECT_BINARY_DIR}/arrow/licenses)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/arrow/licenses/ DESTINATION swell/licenses/arrow
          COMPONENT wheel EXCLUDE_FROM_ALL)
endif()
