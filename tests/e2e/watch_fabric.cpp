// Preloaded, it reports on standard error what `verbs` would depend on in the calls to libfabric.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

#include <rdma/fi_domain.h>

namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libfabric.so.1", RTLD_NOW | RTLD_NOLOAD), name));
}

fi_ops_fabric own_fabric, real_fabric;
fi_ops_domain own_domain, real_domain;
size_t queue_size = 0;

int open_queue(fid_domain* domain, fi_cq_attr* attributes, fid_cq** queue, void* context) {
  queue_size = attributes->size;
  return real_domain.cq_open(domain, attributes, queue, context);
}

int open_endpoint(fid_domain* domain, fi_info* info, fid_ep** endpoint, void* context) {
  if (!info->handle) {
    fprintf(stderr, "caller: destination %s, queue %s\n", info->dest_addr ? "set" : "missing",
            queue_size >= info->rx_attr->size + info->tx_attr->size ? "ample" : "short");
  }
  return real_domain.endpoint(domain, info, endpoint, context);
}

int open_domain(fid_fabric* fabric, fi_info* info, fid_domain** domain, void* context) {
  if (const int result = real_fabric.domain(fabric, info, domain, context)) return result;
  own_domain = real_domain = *(*domain)->ops;
  own_domain.cq_open = open_queue;
  own_domain.endpoint = open_endpoint;
  (*domain)->ops = &own_domain;
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fi_fabric(fi_fabric_attr* attributes, fid_fabric** fabric, void* context) {
  if (const int result = real<decltype(fi_fabric)>("fi_fabric")(attributes, fabric, context))
    return result;
  own_fabric = real_fabric = *(*fabric)->ops;
  own_fabric.domain = open_domain;
  (*fabric)->ops = &own_fabric;
  return 0;
}

extern "C" int fi_getparams(fi_param** parameters, int* count) {
  fprintf(stderr, "providers start in process %d\n", getpid());
  return real<decltype(fi_getparams)>("fi_getparams")(parameters, count);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
