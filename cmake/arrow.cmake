# The module for Parquet and Arrow: on the system's libraries, or else on those that
# scripts/fetch-arrow has left in the build folder, which then go wherever the module does.

if(SWELL_SANITIZE)
  return()  # The module is loaded with RTLD_DEEPBIND, which no sanitizer allows.
endif()

find_package(Parquet 27 CONFIG QUIET)
file(GLOB fetched CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/arrow/lib/*)
find_library(SNAPPY snappy)
if(Parquet_FOUND)
  swell_module_on(arrow format/parquet Parquet::parquet_shared)
elseif(fetched AND SNAPPY)
  file(COPY ${fetched} DESTINATION ${PROJECT_BINARY_DIR})
  swell_module_on(arrow format/parquet ${fetched} ${SNAPPY})
  target_compile_definitions(swell-arrow PRIVATE SWELL_FETCHED_ARROW)
  target_include_directories(swell-arrow SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/arrow/include)
  set_target_properties(swell-arrow PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  install(FILES ${fetched} DESTINATION lib/swell COMPONENT program)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/arrow/licenses/ DESTINATION share/swell/licenses/arrow
          COMPONENT program)
else()
  message(WARNING "Parquet and Arrow are left out. They need libsnappy-dev and scripts/fetch-arrow.")
endif()
