add_library(bench_options STATIC options.cpp)
target_link_libraries(bench_options PRIVATE swell_transport CLI11::CLI11)
swell_compile_as(bench_options control)

# swell_bench(PROGRAM FOLDER) makes a benchmark from the sources in FOLDER.
function(swell_bench program folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${program})
  swell_sources(${program} ${sources})
  swell_compile_as(${program} rows)
  target_link_libraries(${program} PRIVATE swell_deploy bench_options)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

swell_bench(queue_bench queues)
swell_bench(broadcast_bench broadcast)
swell_bench(scheduling_bench scheduling)

find_package(TBB QUIET)
if(TBB_FOUND)
  swell_bench(kernel_bench kernels)
  target_link_libraries(kernel_bench PRIVATE swell::swell TBB::tbb ZLIB::ZLIB)
endif()
