# Builds against an installed Swell: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(my_swell LANGUAGES CXX)

if(NOT TARGET swell::swell)  # Swell's own build has it already.
  find_package(swell REQUIRED)
endif()

add_executable(my_swell my_swell.cpp)
target_link_libraries(my_swell PRIVATE swell::swell)

add_executable(moving_average moving_average.cpp)
target_link_libraries(moving_average PRIVATE swell::swell)

add_executable(in_process in_process.cpp)
target_link_libraries(in_process PRIVATE swell::swell)
