/** The objects that keep something in wasm memory. */

import type * as Api from "./api.js";
import type { Core, Native, NativeWeights } from "./bindings.js";
import { toLabelled } from "./faults.js";
import { toTensor } from "./tensors.js";
import type * as Data from "./types.js";

class Handle implements Api.Handle {
  constructor(
    protected readonly core: Core,
    private readonly object: Native,
  ) {}

  /** The object itself, for a call into `core`. */
  native(core: Core = this.core): Native {
    if (this.object.isDeleted()) {
      throw new Error("this handle was disposed, and cannot be used again");
    }
    if (core !== this.core) {
      throw new Error("this handle comes from another load(), which has its own memory");
    }
    return this.object;
  }

  dispose(): void {
    if (!this.object.isDeleted()) {
      this.object.delete();
    }
  }
}

export class PackedWeights extends Handle implements Api.PackedWeights {
  readonly depth: number;
  readonly columns: number;

  constructor(core: Core, weights: NativeWeights) {
    super(core, weights);
    this.depth = weights.depth;
    this.columns = weights.columns;
  }
}

export class Observer extends Handle implements Api.Observer {
  observe(batch: Data.TensorLike, options?: Data.ShapeOption): void {
    this.core.call.observe(this.core.context, this.native(), toTensor(this.core, batch, options));
  }

  params(): Data.Params {
    return this.core.call.observedParams(this.native());
  }

  explain(group = 0): Data.Step[] {
    return this.core.call.explainObserver(this.native(), group);
  }
}

export class Layer extends Handle implements Api.Layer {
  run(input: Data.QuantizedTensor): Data.QuantizedTensor {
    return this.core.call.runLayer(this.core.context, this.native(), input);
  }

  accumulate(input: Data.QuantizedTensor): Data.Tensor<Int32Array> {
    return this.core.call.accumulate(this.core.context, this.native(), input);
  }

  explain(input: Data.QuantizedTensor, index: Data.Index): Data.Trace {
    return this.core.call.explainLayer(this.native(), input, index);
  }

  diagnose(
    input: Data.QuantizedTensor,
    expected: Data.TensorLike,
    index?: Data.Index,
  ): Data.Diagnosis {
    const { call, context } = this.core;
    return call.diagnoseLayer(context, this.native(), input, toTensor(this.core, expected), index);
  }
}

export class DynamicLinear extends Handle implements Api.DynamicLinear {
  run(input: Data.TensorLike): Data.Tensor<Float32Array> {
    const { call, context } = this.core;
    return call.runDynamicLinear(context, this.native(), toTensor(this.core, input));
  }

  explain(input: Data.TensorLike, index: Data.Index): Data.Trace {
    const { call, context } = this.core;
    return call.explainDynamicLinear(context, this.native(), toTensor(this.core, input), index);
  }

  diagnose(input: Data.TensorLike, expected: Data.TensorLike): Data.Diagnosis {
    const { call, context } = this.core;
    const seen = toTensor(this.core, expected);
    return call.diagnoseDynamicLinear(context, this.native(), toTensor(this.core, input), seen);
  }
}

export class QuantizedNetwork extends Handle implements Api.QuantizedNetwork {
  readonly activations = this.core.call.networkActivations(this.native());

  weight(layer: number): Data.QuantizedTensor {
    return this.core.call.networkWeight(this.native(), layer);
  }

  run(input: Data.TensorLike): Data.QuantizedTensor {
    return this.core.call.runNetwork(this.core.context, this.native(), toTensor(this.core, input));
  }

  compare(input: Data.TensorLike): Data.LayerReport[] {
    return this.core.call.compareNetwork(
      this.core.context,
      this.native(),
      toTensor(this.core, input),
    );
  }

  quantizeInput(input: Data.TensorLike): Data.QuantizedTensor {
    const { call, context } = this.core;
    return call.quantizeInput(context, this.native(), toTensor(this.core, input));
  }

  runLayer(layer: number, input: Data.QuantizedTensor): Data.QuantizedTensor {
    return this.core.call.runNetworkLayer(this.core.context, this.native(), layer, input);
  }

  predict(inputs: Data.TensorLike): Int32Array {
    const { call, context } = this.core;
    return call.predict(context, this.native(), toTensor(this.core, inputs), false);
  }

  accuracy(data: Data.LabelledInputs): Data.Accuracy {
    const { call, context } = this.core;
    return call.accuracy(context, this.native(), toLabelled(this.core, data), false);
  }

  predictFloat(inputs: Data.TensorLike): Int32Array {
    const { call, context } = this.core;
    return call.predict(context, this.native(), toTensor(this.core, inputs), true);
  }

  accuracyFloat(data: Data.LabelledInputs): Data.Accuracy {
    const { call, context } = this.core;
    return call.accuracy(context, this.native(), toLabelled(this.core, data), true);
  }

  weightBits(layer: number): number {
    return this.core.call.weightBits(this.native(), layer);
  }

  setWeight(layer: number, index: Data.Index, code: number): void {
    this.core.call.setWeight(this.core.context, this.native(), { layer, index }, code);
  }

  flipWeightBit(layer: number, index: Data.Index, bit: number): void {
    this.core.call.flipWeightBit(this.core.context, this.native(), { layer, index }, bit);
  }
}
