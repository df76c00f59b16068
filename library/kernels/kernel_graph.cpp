#include <fmt/format.h>

#include "data/suggestion.hpp"
#include "library/kernels/graph_run.hpp"

namespace swell {

struct KernelGraph::Parts {
  std::vector<AnyQueue> queues;
  std::vector<KernelSpec> kernels;

  void add(KernelSpec spec) {
    if (!spec.body)
      throw std::invalid_argument(fmt::format("kernel {} has no body", quote(spec.name)));
    kernels.push_back(std::move(spec));
  }
};

KernelGraph::KernelGraph() : parts_(std::make_unique<Parts>()) {}
KernelGraph::KernelGraph(KernelGraph&&) noexcept = default;
KernelGraph& KernelGraph::operator=(KernelGraph&&) noexcept = default;
KernelGraph::~KernelGraph() = default;

KernelGraph::Parts& KernelGraph::parts() {
  if (!parts_) throw std::invalid_argument("the graph has run already; build another");
  return *parts_;
}

void KernelGraph::add_queue(const AnyQueue& queue) {
  if (queue.any_items().capacity == 0)
    throw std::invalid_argument(
        fmt::format("the queue {} has a capacity of 0", quote(queue.any_items().name)));
  parts().queues.push_back(queue);
}

void KernelGraph::sequential(std::string name, Queues inputs, Queues outputs, Body body,
                             std::optional<size_t> share) {
  parts().add(
      {std::move(name), std::move(inputs), std::move(outputs), std::move(body), false, share});
}

void KernelGraph::parallel(std::string name, Queues inputs, Queues outputs, Body body) {
  parts().add({std::move(name), std::move(inputs), std::move(outputs), std::move(body), true});
}

void KernelGraph::run(const RunOptions& options) {
  Parts taken = std::move(parts());
  parts_.reset();
  GraphRun(taken.queues, std::move(taken.kernels), options).run_to_end();
}

}  // namespace swell
