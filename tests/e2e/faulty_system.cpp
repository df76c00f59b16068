// Preloaded, it makes the system misbehave in ways that a test cannot otherwise bring about:
//
// - While the file `stepped` exists, the clock is two hours ahead.
// - A file that has been deleted is stale, as it is on NFS.
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t clock, timespec* time) {
  static auto* const real =
      reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  const int result = real(clock, time);
  const int error = errno;
  if (clock == CLOCK_REALTIME && access("stepped", F_OK) == 0) time->tv_sec += 7200;
  errno = error;
  return result;
}

extern "C" ssize_t pread(int file, void* bytes, size_t count, off_t offset) {
  static auto* const real = reinterpret_cast<decltype(&pread)>(dlsym(RTLD_NEXT, "pread"));
  struct stat status{};
  if (fstat(file, &status) != 0 || status.st_nlink > 0) return real(file, bytes, count, offset);
  errno = ESTALE;
  return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
