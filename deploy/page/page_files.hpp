// The files of web/ and their libraries, which cmake/page.cmake builds into the program.
#pragma once

#include <map>
#include <string_view>

namespace swell {

// By name. Empty if the libraries were missing when Swell was built.
const std::map<std::string_view, std::string_view>& page_files();

}  // namespace swell
