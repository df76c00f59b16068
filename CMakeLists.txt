cmake_minimum_required(VERSION 3.22)
project(swell VERSION 0.1.0 LANGUAGES CXX)

option(SWELL_TESTS "Build the tests, examples and benchmarks" OFF)
option(SWELL_PYTHON "Build the Python package, which needs nanobind" OFF)
option(SWELL_UNITY "Compile each folder as one file" ON)
option(SWELL_PRECOMPILE "Precompile the headers of the libraries that most files use" ON)
set(SWELL_SANITIZE "" CACHE STRING "The value of -fsanitize, such as thread")

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
find_file(HIGHWAY hwy/highway.h REQUIRED)  # Only its headers are used.
include(cmake/precompiled.cmake)
include(cmake/folder.cmake)

set(SWELL_CONTROL_FOLDERS plan query deploy)  # No row passes through these.

# Lowest layer first: a folder links only the folders that are listed before it.
swell_folder(transport PUBLIC fmt::fmt Threads::Threads
                       PRIVATE Boost::headers OpenSSL::SSL spdlog::spdlog ${CMAKE_DL_LIBS})
swell_folder(data PUBLIC swell_transport PRIVATE ${CCTZ} PkgConfig::utf8proc simdjson::simdjson)
swell_folder(client PUBLIC swell_data PRIVATE Boost::headers PkgConfig::re2)
swell_folder(engine PUBLIC swell_data PRIVATE swell_client)
swell_folder(expr PUBLIC swell_engine
                  PRIVATE Boost::headers ${CCTZ} OpenSSL::Crypto PkgConfig::re2 PkgConfig::utf8proc
                          simdjson::simdjson)
swell_folder(format PUBLIC swell_expr swell_client
                    PRIVATE PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson PkgConfig::zstd
                            ZLIB::ZLIB)
swell_folder(source PUBLIC swell_format PRIVATE Boost::headers OpenSSL::SSL)
swell_folder(operators PUBLIC swell_format
                       PRIVATE Boost::headers ${CCTZ}
                               PkgConfig::re2 PkgConfig::utf8proc)
swell_folder(sink PUBLIC swell_format)
swell_folder(loadgen PUBLIC swell_engine)
swell_folder(plan PUBLIC swell_operators swell_source swell_sink swell_loadgen nlohmann_json::nlohmann_json)
swell_folder(query PUBLIC swell_plan)
swell_folder(deploy PUBLIC swell_query
                    PRIVATE Boost::headers CLI11::CLI11 OpenSSL::Crypto PkgConfig::re2 PkgConfig::utf8proc)
include(cmake/page.cmake)
swell_folder(library PRIVATE swell_deploy Boost::headers)
target_include_directories(swell_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/library/include>)
add_library(swell::swell ALIAS swell_library)

add_executable(swell deploy/cli/main.cpp)
target_compile_options(swell PRIVATE ${SWELL_WARNINGS})
target_link_libraries(swell PRIVATE swell_deploy)

swell_module(libfabric transport/fabric libfabric>=1.17)
swell_module(ucx transport/ucx ucx>=1.13)
swell_module(kafka client/kafka rdkafka>=2.0)
swell_module(curl client/http libcurl>=7.85)
include(cmake/arrow.cmake)

if(SWELL_PYTHON)
  include(cmake/python.cmake)
endif()

include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(SWELL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # Only for clang-tidy and editors. The manual's test builds it against the installed library.
  add_subdirectory(examples/library EXCLUDE_FROM_ALL)
  add_executable(channel_example examples/channel.cpp)
  target_link_libraries(channel_example PRIVATE swell_transport)
  swell_compile_as(channel_example rows)
endif()
if(SWELL_TESTS AND NOT SWELL_SANITIZE)
  add_subdirectory(bench)
endif()
# The fuzzers have one thread each.
if(SWELL_SANITIZE MATCHES fuzzer OR (SWELL_TESTS AND NOT SWELL_SANITIZE STREQUAL thread))
  add_subdirectory(tests/fuzz)
endif()
