// Ownership of libfabric's objects, and its return codes.
#pragma once

#include <memory>
#include <string>

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

#include "transport/core/transport.hpp"

namespace swell::fabric {

// Objects are closed only as a run ends, when a failure to close could change nothing.
struct Close {
  void operator()(fi_info* info) const { fi_freeinfo(info); }
  template <class Object>
  void operator()(Object* object) const {
    fi_close(&object->fid);
  }
};

template <class Object>
using Owned = std::unique_ptr<Object, Close>;

// Calls return 0 or more, or else a negated error number.
template <class Error = Unavailable>
void check(ssize_t result, const char* call) {
  if (result >= 0) return;
  throw Error(std::string("libfabric's ") + call +
              " failed: " + fi_strerror(static_cast<int>(-result)));
}

// `open` is given where to put the new object.
template <class Object, class Open>
Owned<Object> make(const char* call, Open open) {
  Object* object = nullptr;
  check(open(&object), call);
  return Owned<Object>(object);
}

}  // namespace swell::fabric
