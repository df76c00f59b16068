# Precompiled headers, each shared by all the targets of one kind. A header serves only code that
# is compiled with its own flags, so the kind also sets a target's optimisation.
#
#   rows      Code that rows pass through: the standard library and fmt.
#   bytes     Only with a sanitizer: code that looks at each byte of the input, at -O1. The tests
#             of large inputs repay that.
#   control   Code that no row passes through, at -Og and with nlohmann's JSON.
#   tests     Catch2 tests, at -O1, which halves the time to compile them.
#
# Files still include what they use: clang-tidy and -DSWELL_PRECOMPILE=OFF compile without these.

set(SWELL_COMMON_HEADERS
    <algorithm> <array> <atomic> <bit> <charconv> <chrono> <cmath> <cstddef> <cstdint> <cstring>
    <deque> <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span>
    <sstream> <stdexcept> <string> <string_view> <system_error> <thread> <unordered_map> <utility>
    <variant> <vector> <fmt/format.h>)

function(swell_flags_of_kind target kind)
  if(kind MATCHES "control|tests" AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT SWELL_SANITIZE)
    target_compile_options(${target} PRIVATE $<IF:$<STREQUAL:${kind},control>,-Og,-O1>)
  elseif(kind STREQUAL bytes)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endfunction()

# swell_precompile(KIND [HEADERS headers...] [LINK libraries...]) declares a kind.
function(swell_precompile kind)
  if(NOT SWELL_PRECOMPILE)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 with "" "" "HEADERS;LINK")
  set(target precompiled_${kind})
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS OFF)
  target_precompile_headers(${target} PRIVATE ${SWELL_COMMON_HEADERS} ${with_HEADERS})
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads ${with_LINK})
  swell_flags_of_kind(${target} ${kind})
endfunction()

# swell_compile_as(TARGET KIND) gives the target the warnings, and that kind's flags and header.
function(swell_compile_as target kind)
  if(NOT kind STREQUAL tests)
    target_compile_options(${target} PRIVATE ${SWELL_WARNINGS})
  endif()
  swell_flags_of_kind(${target} ${kind})
  if(SWELL_PRECOMPILE)
    target_link_libraries(${target} PRIVATE fmt::fmt)  # For the macros that the header was made with.
    target_precompile_headers(${target} REUSE_FROM precompiled_${kind})
  endif()
endfunction()

swell_precompile(rows)
swell_precompile(bytes)
swell_precompile(control HEADERS <fstream> <nlohmann/json.hpp> LINK nlohmann_json::nlohmann_json)
