#include "transport/shm/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <string>
#include <system_error>

#include "transport/core/bytes.hpp"

namespace swell::shm {
namespace {

constexpr int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

void check(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

struct stat status_of(const Descriptor& memory) {
  struct stat status{};
  check(fstat(memory.get(), &status) == 0, "cannot examine shared memory");
  return status;
}

}  // namespace

Descriptor make_memory(size_t bytes) {
  // Without this check, ftruncate() would raise SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) {
    throw std::system_error(EFBIG, std::generic_category(),
                            "`ulimit -f` is below the shared memory's size");
  }
  Descriptor memory(memfd_create("swell", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Without write permission, another user cannot reopen a read_only() descriptor for writing.
  check(memory && ftruncate(memory.get(), static_cast<off_t>(bytes)) == 0 &&
            fcntl(memory.get(), F_ADD_SEALS, seals) == 0 && fchmod(memory.get(), S_IRUSR) == 0,
        "cannot make shared memory");
  return memory;
}

Descriptor read_only(const Descriptor& memory) {
  const std::string path = "/proc/self/fd/" + std::to_string(memory.get());
  Descriptor again(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  check(static_cast<bool>(again), "cannot open shared memory through /proc");
  return again;
}

size_t resident_bytes(const Descriptor& memory) {
  return static_cast<size_t>(status_of(memory).st_blocks) * S_BLKSIZE;
}

Mapping::Mapping(const Descriptor& memory, size_t bytes, Access access) {
  const int sealed = fcntl(memory.get(), F_GET_SEALS);
  if (sealed < 0 || (sealed & seals) != seals ||
      std::cmp_not_equal(status_of(memory).st_size, bytes)) {
    throw Malformed("shared memory that is not sealed at " + std::to_string(bytes) + " bytes");
  }
  void* start = mmap(nullptr, bytes, access == Access::write ? PROT_READ | PROT_WRITE : PROT_READ,
                     MAP_SHARED, memory.get(), 0);
  check(start != MAP_FAILED, "cannot map shared memory");
  bytes_ = {static_cast<std::byte*>(start), bytes};
  // A core dump would otherwise fill in every page up to the cap.
  madvise(start, bytes, MADV_DONTDUMP);
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

void Mapping::discard(size_t offset, size_t bytes) const {
  check(madvise(&bytes_[offset], bytes, MADV_REMOVE) == 0, "cannot free shared memory");
}

size_t whole_pages(size_t bytes) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return (bytes + page - 1) / page * page;
}

}  // namespace swell::shm
