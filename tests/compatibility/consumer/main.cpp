#include "checks.hpp"

int main(int count, char** words) try {
  expect(count == 2, "the one argument is the path of convnet.pt");
  const ContextOptions options{.kernel = "scalar", .threads = 1};
  has<string, int>(options, options.kernel, options.threads);
  Context first(options);
  Context context = std::move(first);
  context = Context();
  is<vector<string_view>>(available_kernels());
  is<string_view>(context.kernel());
  is<int>(context.threads());
  is<size_t>(context.scratch_bytes());
  static_assert(std::is_base_of_v<std::invalid_argument, Error>);

  use_tensors(context);
  use_rules();
  use_layers(context);
  use_networks(context);
  use_files(context, words[1]);
  std::puts("done");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", Error(error.what()).what());
  return 1;
}
