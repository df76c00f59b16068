// How UCX is loaded.
#pragma once

#include "transport/core/module_loader.hpp"
#include "transport/core/transport.hpp"

namespace swell {

ModuleRecipe ucx_recipe(const TransportOptions& options);

}  // namespace swell
