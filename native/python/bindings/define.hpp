#pragma once

// Defines a function or a method from its Python signature, which also goes into the type stubs.

#include <nanobind/nanobind.h>

#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace zeropoint::python {

namespace nb = nanobind;

/// An argument that may be left out, and is then None. Any other is taken as an nb::handle.
using Optional = const nb::object&;

// Each adds one file's calls to the module.
void define_quantized(nb::module_& module);
void define_tensors(nb::module_& module);
void define_explanations(nb::module_& module);
void define_number_formats(nb::module_& module);
void define_text(nb::module_& module);
void define_products(nb::module_& module);
void define_layers(nb::module_& module);
void define_networks(nb::module_& module);
void define_models(nb::module_& module);

/// The function's name, and then those of its arguments.
std::vector<std::string> names_in(std::string_view signature);

template <class Argument>
auto annotation_of(const std::string& name) {
  if constexpr (std::is_same_v<Argument, Optional>) {
    return nb::arg(name.c_str()) = nb::none();
  } else if constexpr (std::is_same_v<Argument, nb::handle>) {
    return nb::arg(name.c_str()).none();
  } else {
    return nb::arg(name.c_str());
  }
}

template <class Scope, class Result, class... Arguments>
void define(Scope& scope, const std::string& signature, const char* doc,
            Result (*function)(Arguments...)) {
  constexpr std::size_t kSelf = std::is_same_v<Scope, nb::module_> ? 0 : 1;
  const std::vector<std::string> names = names_in(signature);
  [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    scope.def(names[0].c_str(), function,
              annotation_of<std::tuple_element_t<kSelf + Positions, std::tuple<Arguments...>>>(
                  names.at(1 + kSelf + Positions))...,
              nb::sig(("def " + signature).c_str()), doc);
  }(std::make_index_sequence<sizeof...(Arguments) - kSelf>());
}

template <class Class, class Getter>
void define_property(Class& scope, const char* name, const std::string& type, Getter getter,
                     const char* doc = "") {
  const std::string signature = std::string("def ") + name + "(self, /) -> " + type;
  scope.def_prop_ro(name, getter, nb::sig(signature.c_str()), doc);
}

/// A name of the package's Python half, which is imported when it is first needed.
nb::object from_package(const char* module, const char* name);

}  // namespace zeropoint::python
