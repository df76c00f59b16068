cmake_minimum_required(VERSION 3.22)
project(swell VERSION 0.1.0 LANGUAGES CXX)

option(SWELL_TESTS "Build the tests" OFF)
option(SWELL_WERROR "Treat warnings as errors" OFF)
set(SWELL_SANITIZE "" CACHE STRING "The value of -fsanitize, such as thread")

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/folder.cmake)

# From the bottom of the house to the top: a folder links only those above it in this list.
swell_folder(transport PUBLIC fmt::fmt Threads::Threads
                       PRIVATE Boost::headers OpenSSL::Crypto spdlog::spdlog)
swell_folder(engine PUBLIC swell_transport PRIVATE PkgConfig::utf8proc)
swell_folder(operators PUBLIC swell_engine PRIVATE PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson spdlog::spdlog)
swell_folder(sink PUBLIC swell_engine)

if(SWELL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
