// Runs a query in this process, and takes its rows as Arrow's arrays.
#include <iostream>

#include <swell/query.hpp>

int main() try {
  swell::Result result =
      swell::Query::sql("SELECT unnest([1, 2, 3]) * $by AS n").param("by", int64_t{10}).start();
  while (const auto batch = result.next()) {
    const swell::ArrowData rows = batch->to_arrow();
    const ArrowArray& n = *rows.array.children[0];
    for (int64_t row = 0; row < n.length; ++row)
      std::cout << static_cast<const int64_t*>(n.buffers[1])[n.offset + row] << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
