import type { Zeropoint } from "zeropoint";
import { writeCpp } from "./cpp";
import type {
  Example,
  Language,
  LayerExample,
  Snippet,
  TensorExample,
  ValueExample,
} from "./example";
import { writeJavaScript } from "./javascript";
import { writePyTorch } from "./torch";

const WRITERS = { pytorch: writePyTorch, cpp: writeCpp, javascript: writeJavaScript };

/** Writing a snippet passes over the data a few times, on the page's own thread. */
const MOST_VALUES = 2 ** 22;

export function writeSnippet(zp: Zeropoint, given: Example, language: Language): Snippet {
  const example = given.kind === "value" ? asTensor(zp, given) : given;
  const sizes = sizesOf(example);
  if (sizes.includes(0)) return { refusal: "There are no values, so there is nothing to run." };
  if (Math.max(...sizes) > MOST_VALUES) {
    const most = MOST_VALUES.toLocaleString("en");
    return { refusal: `Code is written for up to ${most} values. Try a slice of this data.` };
  }
  return WRITERS[language](zp, example);
}

function asTensor(zp: Zeropoint, { x, options, fake }: ValueExample): TensorExample {
  const data = { shape: [1], values: [x] };
  return {
    kind: "tensor",
    data,
    choice: { kind: "given" },
    rule: { like: options.like, unfused: options.unfused },
    tensor: zp.quantize(data, options),
    edits: new Map(),
    faked: fake ? zp.fakeQuantize(data, options) : undefined,
  };
}

function sizesOf(example: TensorExample | LayerExample): number[] {
  if (example.kind === "tensor") return [example.data.values.length];
  const input = example.kind === "dynamic" ? example.input.values : example.input.quantized.codes;
  return [input.length, example.weight.quantized.codes.length, example.result.length];
}
