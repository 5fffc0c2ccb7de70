import type { Native } from "../bindings.js";
import { toTensor } from "../tensors.js";
import type * as Data from "../types.js";
import type { ModelBindings } from "./bindings.js";

/** Lets go of the instance on disposal: its memory never shrinks, but it can be collected. */
export class Held {
  #live: { call: ModelBindings; native: Native } | undefined;

  constructor(call: ModelBindings, native: Native) {
    this.#live = { call, native };
  }

  get call(): ModelBindings {
    return this.#checked().call;
  }

  get native(): Native {
    return this.#checked().native;
  }

  tensor(values: Data.TensorLike, options?: Data.ShapeOption): Data.Tensor {
    return toTensor(this, values, options);
  }

  dispose(): void {
    this.#live?.native.delete();
    this.#live = undefined;
  }

  #checked() {
    if (!this.#live) throw new Error("this handle was disposed, and cannot be used again");
    return this.#live;
  }
}
