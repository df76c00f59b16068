# Gives the target swell::swell. It is static, so that a program of one's own is one file that
# `swell deploy` can copy; and so it needs the libraries that Swell is built with.

if(NOT TARGET swell::swell)
  include(${CMAKE_CURRENT_LIST_DIR}/libraries.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)
endif()
