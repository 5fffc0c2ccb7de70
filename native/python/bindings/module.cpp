#include <zeropoint/error.hpp>

#include "define.hpp"
#include "to_python.hpp"

namespace zeropoint::python {

std::vector<std::string> names_in(std::string_view signature) {
  std::vector<std::string> names(1);
  int depth = 0;
  bool is_in_name = true;
  for (const char letter : signature.substr(0, signature.rfind(')'))) {
    depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
    if (depth == 0 && (letter == '(' || letter == ',')) {
      names.emplace_back();
      is_in_name = true;
    } else if (letter == ':') {
      is_in_name = false;
    } else if (is_in_name && letter != ' ' && letter != '*') {
      names.back() += letter;
    }
  }
  return names;
}

nb::object from_package(const char* module, const char* name) {
  return nb::module_::import_((std::string("zeropoint.") + module).c_str()).attr(name);
}

}  // namespace zeropoint::python

// The stub generator imports this alone, so starting it must not import the package or NumPy.
NB_MODULE(_native, module) {
  using namespace zeropoint::python;
  // A notebook or a traceback often holds an object until the process ends.
  nb::set_leak_warnings(false);
  module.attr("__version__") = ZEROPOINT_VERSION;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const zeropoint::Error& error) {
      PyErr_SetObject(from_package("_errors", "Error").ptr(), text_to_python(error.what()).ptr());
    }
  });
  define_quantized(module);
  define_tensors(module);
  define_explanations(module);
  define_number_formats(module);
  define_text(module);
  define_products(module);
  define_layers(module);
  define_networks(module);
  define_models(module);
}
