# What `cmake --install` puts in place: the program, and the library for find_package(swell). The
# program looks for its modules in ../lib/swell, so those two places are fixed.

install(TARGETS swell DESTINATION bin COMPONENT program)
install(FILES README.md DESTINATION share/swell COMPONENT program)
install(DIRECTORY bench/experiments DESTINATION share/swell/bench COMPONENT program)
install(DIRECTORY docs examples schemas DESTINATION share/swell COMPONENT program)
install(FILES completion/swell.bash DESTINATION share/bash-completion/completions RENAME swell
        COMPONENT program)
install(FILES completion/swell.zsh DESTINATION share/zsh/vendor-completions RENAME _swell
        COMPONENT program)
install(FILES completion/swell.fish DESTINATION share/fish/vendor_completions.d COMPONENT program)

set_target_properties(swell_library PROPERTIES EXPORT_NAME swell)
target_compile_features(swell_library INTERFACE cxx_std_20)
target_include_directories(swell_library INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_definitions(swell_library
  INTERFACE $<INSTALL_INTERFACE:SWELL_MODULE_FOLDER="$<INSTALL_PREFIX>/lib/swell">)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(swellConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY library/include/ DESTINATION include COMPONENT dev)
install(EXPORT swell NAMESPACE swell:: FILE targets.cmake DESTINATION lib/cmake/swell COMPONENT dev)
install(FILES cmake/swellConfig.cmake cmake/libraries.cmake
              ${PROJECT_BINARY_DIR}/swellConfigVersion.cmake
        DESTINATION lib/cmake/swell COMPONENT dev)
