// Lists a model's quantized layers, says where it is safe to run, and exports its integers:
//   export_model model.pt weights.npz

#include <iostream>
#include <zeropoint/formats.hpp>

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
  export_model_file(context, model, argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
