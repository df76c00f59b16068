# The language level, warnings, sanitizers and compiler cache.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/cmake/cached)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC collects its garbage from 128 MiB on, which most of our files pass at once.
  add_compile_options(--param=ggc-min-heapsize=786432)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND SWELL_PRECOMPILE)
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")  # With it, ccache would never hit.
endif()

# The same objects go into the program, the modules and Python's extension. Nothing replaces their
# functions at run time, so calls between them are direct, and can be inlined.
add_compile_options(-fPIC -fno-semantic-interposition)

add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(SWELL_VERSION="${PROJECT_VERSION}"
                        SWELL_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# CI keeps the code free of this compiler's warnings, so with it they are errors in every build,
# and CI can go on from a developer's objects. Another compiler's new warning stops nobody.
set(as_in_ci OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_FLAGS AND CMAKE_BUILD_TYPE STREQUAL Release
   AND "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_SYSTEM_PROCESSOR}"
       STREQUAL "GNU 12.2.0 x86_64")
  set(as_in_ci ON)
endif()
option(SWELL_WERROR "Treat warnings as errors" ${as_in_ci})

set(SWELL_WARNINGS -Wall -Wextra -Wconversion)
if(SWELL_WERROR)
  list(APPEND SWELL_WARNINGS -Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND SWELL_UNITY)
  # It takes a source file that is included for a header.
  list(APPEND SWELL_WARNINGS -Wno-subobject-linkage)
  # It rations inlining in a large file, which would leave calls in the loops over rows.
  add_compile_options(--param=large-unit-insns=100000)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps inside std::string's operator+ that cannot happen (GCC bug 105329).
  list(APPEND SWELL_WARNINGS -Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND SWELL_PRECOMPILE)
  # std::string silences these false alarms with pragmas, which a precompiled header forgets.
  # clang-tidy gives Clang's warnings about bounds in their place.
  list(APPEND SWELL_WARNINGS -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # It reports libstdc++ 12's own use of get_temporary_buffer, in std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(SWELL_SANITIZE)
  # With a sanitizer, -O0 compiles in half the time of -O1. A fuzzer runs long enough to
  # repay that, and so does the kind `bytes` of precompiled.cmake.
  set(level -O0)
  if(SWELL_SANITIZE MATCHES fuzzer)
    set(level -O1)
  endif()
  add_compile_options(-fsanitize=${SWELL_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer ${level} -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SWELL_SANITIZE})
  # The tests start the program thousands of times, and each start would relocate its metadata.
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()
if(SWELL_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # GCC's default. With no inlining, a frame on the heap for every call would double each run.
  add_compile_options(-fsanitize-address-use-after-return=never)
endif()
