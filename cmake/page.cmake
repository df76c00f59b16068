# Builds the page of --ui into the program: the files of deploy/page/web, and two libraries from the
# system's packages.

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js)
find_file(DAGRE_JS dagre.min.js PATHS /usr/lib/python3/dist-packages/xstatic/pkg/dagre/data
                                      /usr/share/nodejs/dagre/dist)
set(entries "")
if(CHART_JS AND DAGRE_JS)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/deploy/page/web/*)
  list(FILTER files INCLUDE REGEX "\\.(html|css|js)$")
  foreach(file ${files} ${CHART_JS} ${DAGRE_JS})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    string(APPEND entries "{\"${name}\", R\"page(${text})page\"sv},\n")
  endforeach()
else()
  message(WARNING "The page of --ui is left out, since Chart.js or dagre is not installed.")
endif()

set(source ${PROJECT_BINARY_DIR}/page_files.cpp)
file(WRITE ${source}.new "#include \"deploy/page/page_files.hpp\"
const std::map<std::string_view, std::string_view>& swell::page_files() {
  using namespace std::string_view_literals;
  static const std::map<std::string_view, std::string_view> files{${entries}};
  return files;
}
")
file(COPY_FILE ${source}.new ${source} ONLY_IF_DIFFERENT)
target_sources(swell_deploy PRIVATE ${source})
set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -w)
