// Lists a model's quantized layers, says where it is safe to run, and exports its integers:
//   export_model model.pt weights.npz

#include <fstream>
#include <iostream>
#include <zeropoint/model_audit.hpp>
#include <zeropoint/model_export.hpp>

int main(int argc, char** argv) try {
  using namespace zeropoint;
  if (argc != 3) {
    std::cerr << "usage: export_model MODEL OUTPUT\n";
    return 2;
  }
  const Model model = open_model_file(argv[1]);
  for (const ModelLayer& layer : model.description().layers) {
    if (layer.form == LayerForm::requantized) {
      std::cout << layer.name << ' ' << format_shape(model.tensor(layer.name + ".weight").shape)
                << '\n';
    }
  }
  std::cout << audit(model).summary << '\n';

  Context context;
  std::ofstream file(argv[2], std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  export_model(context, model, {.format = export_format_of_file(argv[2])},
               [&](std::string_view piece) { file << piece; });
  file.close();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
