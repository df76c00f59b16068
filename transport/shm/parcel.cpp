#include "transport/shm/parcel.hpp"

#include <sys/socket.h>

#include <array>
#include <system_error>

#include "transport/core/connection.hpp"
#include "transport/core/invariant.hpp"

namespace swell::shm {
namespace {

constexpr size_t max_descriptors = 2;

struct Envelope {
  Envelope(Bytes bytes, size_t descriptors)
      : body{const_cast<std::byte*>(bytes.data()), bytes.size()} {
    ensure(descriptors <= max_descriptors, "a parcel has few descriptors");
    header.msg_iov = &body;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = descriptors == 0 ? 0 : CMSG_SPACE(descriptors * sizeof(int));
  }

  iovec body;
  alignas(cmsghdr) std::array<std::byte, CMSG_SPACE(max_descriptors * sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

void send_parcel(const Descriptor& socket, Bytes bytes, std::initializer_list<int> descriptors) {
  Envelope envelope(bytes, descriptors.size());
  if (cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(descriptors.size() * sizeof(int));
    std::memcpy(CMSG_DATA(rights), descriptors.begin(), descriptors.size() * sizeof(int));
  }
  if (sendmsg(socket.get(), &envelope.header, MSG_DONTWAIT | MSG_NOSIGNAL) != std::ssize(bytes)) {
    throw std::system_error(errno, std::generic_category(), "cannot hand over shared memory");
  }
}

std::optional<std::vector<Descriptor>> receive_parcel(const Descriptor& socket,
                                                      std::span<std::byte> bytes,
                                                      size_t descriptors) {
  Envelope envelope(bytes, max_descriptors);
  const ssize_t length = recvmsg(socket.get(), &envelope.header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (length < 0 && errno == EAGAIN) return std::nullopt;
  if (length <= 0) throw ConnectionLost("the connection was closed");

  std::vector<Descriptor> received;
  if (cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
      rights && rights->cmsg_type == SCM_RIGHTS) {
    ByteReader in(
        {reinterpret_cast<std::byte*>(CMSG_DATA(rights)), rights->cmsg_len - CMSG_LEN(0)});
    while (in.remaining() > 0) received.emplace_back(in.get<int>());
  }
  if (length != std::ssize(bytes) || received.size() != descriptors) {
    throw Malformed("shared memory was handed over in part; `ulimit -n` may be too low");
  }
  return received;
}

}  // namespace swell::shm
