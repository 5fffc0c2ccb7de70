#include "io/pytorch/script/script_walk.hpp"

#include "base/message.hpp"
#include "io/pytorch/script/walker.hpp"
#include "io/strings.hpp"

namespace zeropoint::io::pytorch::script {

void follow_code(const Script& script, const Modules& modules, TensorReader& tensors,
                 ModuleLayers& unreached, Contents& contents) {
  ModelDescription& description = contents.description;
  CodeLibrary library(script.read);
  LayerLog log(modules, unreached, description);
  Heap heap(modules);
  Operators operators(heap, tensors, log);
  Tracer tracer(heap, operators, modules, contents);
  std::string problem;
  try {
    Walker(library, heap, operators, log, tracer, script.constants).run_forward(script.root);
    problem = library.problem();
  } catch (const Error& error) {
    problem = error.what();
  }
  contents.graph = std::move(tracer).graph(problem);
  if (!problem.empty()) {
    description.notes.push_back(concat("Part of the code was not followed: ", problem, "."));
  }
  for (const auto& entry : unreached) {
    const ModelLayer& layer = entry.second;
    if (layer.form == LayerForm::requantized) {
      description.notes.push_back(
          concat("No call was found in forward() for ", quote(layer.name),
                 ". Layers that are not called come last, and their input is unknown."));
      break;
    }
  }
}

}  // namespace zeropoint::io::pytorch::script
