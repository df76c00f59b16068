// UCX's return codes.
#pragma once

#include <string>

#include <ucp/api/ucp.h>

#include "transport/core/transport.hpp"

namespace swell::ucx {

template <class Error = Unavailable>
void check(ucs_status_t status, const char* call) {
  if (status != UCS_OK)
    throw Error(std::string("UCX's ") + call + " failed: " + ucs_status_string(status));
}

}  // namespace swell::ucx
