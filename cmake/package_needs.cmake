# What each package needs, worked out when `cpack` runs. CPack's own search would require the
# modules' libraries, which are only recommended.

set(scratch ${CPACK_SWELL_BUILD}/package-needs)
file(WRITE ${scratch}/debian/control "")
file(GLOB modules ${CPACK_SWELL_BUILD}/swell-*.so)
execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info -l${CPACK_SWELL_BUILD}
                        -dDepends ${CPACK_SWELL_BUILD}/swell -dRecommends ${modules}
                WORKING_DIRECTORY ${scratch} OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "Depends=([^\n]*)" line "${found}")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "${CMAKE_MATCH_1}, tzdata")
if(found MATCHES "Recommends=([^\n]*)")
  # The module asks for a later version of the interface than its symbols show.
  string(REGEX REPLACE "libfabric1 \\(>= 1\\.([0-9]|1[0-6])\\.[^)]*" "libfabric1 (>= 1.17"
         CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "${CMAKE_MATCH_1}")
endif()
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS openssh-client)

execute_process(COMMAND bash -c [[source scripts/packages.sh; printf ', %s' "${library_packages[@]}"]]
                WORKING_DIRECTORY ${CPACK_SWELL_SOURCE} OUTPUT_VARIABLE libraries
                COMMAND_ERROR_IS_FATAL ANY)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "swell (= ${CPACK_PACKAGE_VERSION})${libraries}")
