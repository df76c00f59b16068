// How libfabric is loaded.
#pragma once

#include "transport/core/module_loader.hpp"
#include "transport/core/transport.hpp"

namespace swell {

ModuleRecipe fabric_recipe(const TransportOptions& options);

}  // namespace swell
