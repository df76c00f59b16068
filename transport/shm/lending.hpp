// Forwards a frame by reference. A frame that a node received through shared memory, and passes on
// whole, stays in the pages of the node that first wrote it. The next node maps those pages too,
// and is sent only where the frame lies.
//
// The lender holds its own lease on the frame until a grant says that the borrower has released it.
// Should the lender die first, the writer still keeps the pages: see Writer::DeadReaders.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <boost/circular_buffer.hpp>

#include "transport/core/frame.hpp"
#include "transport/shm/pages.hpp"

namespace swell::shm {

// Each memory costs the borrower a descriptor and a mapping.
inline constexpr size_t max_lent_memories = 2;

// Takes the place of the body, after a header with Confirm::release.
struct Reference {
  uint64_t memory;  // Numbered from 0 on each link. A new one's descriptor waits on the socket.
  uint64_t memory_bytes;
  uint64_t offset;
};

class Lender {
 public:
  // Both must outlive this.
  Lender(const PageDirectory& directory, const Descriptor& socket)
      : directory_(directory), socket_(socket) {}
  Lender(const Lender&) = delete;
  ~Lender() { abandon(); }

  // Nothing if the body cannot be lent.
  std::optional<Reference> refer_to(Bytes body);
  void hold(FrameNumber number, Lease lease);
  // The borrower has done with the frames below that number.
  void release(FrameNumber number);
  // No word will come from the borrower, which may still be reading, so the leases are never
  // dropped.
  void abandon();
  bool has_loans() const { return !loans_.empty(); }

 private:
  const PageDirectory& directory_;
  const Descriptor& socket_;
  // The memories that the borrower has been given.
  std::vector<std::shared_ptr<const Pages>> memories_;
  boost::circular_buffer<std::pair<FrameNumber, Lease>> loans_;
};

class Borrower {
 public:
  // Both must outlive this.
  Borrower(PageDirectory& directory, const Descriptor& socket)
      : directory_(directory), socket_(socket) {}

  // The frame may outlive this. Throws Malformed.
  Frame follow(const FrameHeader& header, const Reference& reference);

 private:
  PageDirectory& directory_;
  const Descriptor& socket_;
  std::vector<std::pair<Bytes, Lease>> memories_;
};

}  // namespace swell::shm
