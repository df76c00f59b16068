// Loads a transport's module, and with it a library that `swell` does not link.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "transport/posted/endpoint.hpp"

namespace swell {

struct ModuleRecipe {
  std::string name;     // The file is swell-NAME.so, beside the program.
  std::string package;  // Debian's, with the library.
  std::string build_package;
  // Set before loading, unless the user has set them.
  std::vector<std::pair<std::string, std::string>> environment;
};

// It changes the environment, so call it before starting any thread. A module is never unloaded.
// Throws Unavailable.
const Module& load_module(const ModuleRecipe& recipe);

}  // namespace swell
