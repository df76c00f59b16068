// Preloaded into a program, this counts its calls of the allocator, and prints their number when
// each of its processes exits.
#include <atomic>
#include <cstddef>
#include <cstdio>

namespace {

std::atomic<size_t> calls{0};

[[gnu::destructor]] void print_calls() { std::fprintf(stderr, "allocations: %zu\n", calls.load()); }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* memory, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

void* malloc(size_t bytes) noexcept { return ++calls, __libc_malloc(bytes); }
void* calloc(size_t count, size_t bytes) noexcept { return ++calls, __libc_calloc(count, bytes); }
void* realloc(void* memory, size_t bytes) noexcept {
  return ++calls, __libc_realloc(memory, bytes);
}
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return ++calls, __libc_memalign(alignment, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
