#include "client/kafka/kafka_client.hpp"

#include "transport/core/module_loader.hpp"

namespace swell::kafka {

const Module& library() {
  return load_module<Module>({module_name, "librdkafka1", "librdkafka-dev"});
}

}  // namespace swell::kafka
