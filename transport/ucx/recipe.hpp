// How UCX is loaded.
#pragma once

#include "transport/posted/module_loader.hpp"

namespace swell {

ModuleRecipe ucx_recipe(const TransportOptions& options);

}  // namespace swell
