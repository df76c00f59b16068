// How libfabric is loaded.
#pragma once

#include "transport/posted/module_loader.hpp"

namespace swell {

ModuleRecipe fabric_recipe(const TransportOptions& options);

}  // namespace swell
