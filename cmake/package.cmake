# The Debian packages that `cpack` makes: swell, and swell-dev with the library.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Swell project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "stream processing engine")
set(CPACK_COMPONENT_PROGRAM_DESCRIPTION "Filters, windows and joins fast streams on one machine or a few.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME swell)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_DEV_PACKAGE_NAME swell-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_COMPONENT_DEV_DESCRIPTION "The static C++ library, for find_package(swell).")

set(CPACK_SWELL_SOURCE ${PROJECT_SOURCE_DIR})
set(CPACK_SWELL_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_needs.cmake)
include(CPack)
