import type { CalibrationOptions, QuantizedTensor } from "zeropoint";
import type { TensorExample } from "../example";
import { enclose, type Listing } from "../Listing";
import { methodOf } from "../options";
import { gridOf, print, PYTHON, schemeOf, tensorOf } from "./python";
import { obstacleTo, restoredOf, writeCodes, writeGrid } from "./quantize";

const CHOSEN = "# The scale and the zero point are those that the page chose.";

export function writeTensor(listing: Listing, example: TensorExample) {
  const { data, tensor, rule } = example;
  const obstacle = obstacleTo(listing.zp, data, tensor, rule);
  listing.add(`x = ${tensorOf(listing, "x", data, "float32")}`, "");
  const [codes, restored] = obstacle
    ? writeArithmetic(listing, example, obstacle)
    : writeOperators(listing, example);
  listing.add("");
  print(listing, codes, tensor.codes);
  print(listing, restored, listing.zp.dequantize(tensor, rule));
}

function writeArithmetic(listing: Listing, example: TensorExample, obstacle: string) {
  const { data, choice, tensor, rule } = example;
  listing.add(
    `# ${obstacle},`,
    "# so the arithmetic is written out.",
    choice.kind !== "given" && CHOSEN,
  );
  writeGrid(listing, "x", tensor);
  writeCodes(listing, "x", data, tensor, rule);
  listing.add(
    ...editsOf("x_codes", example),
    `restored = ${restoredOf(listing.zp, "x", tensor, rule)}`,
  );
  return ["x_codes", "restored"] as const;
}

function writeOperators(listing: Listing, example: TensorExample) {
  const { choice, tensor, edits } = example;
  const scheme = schemeOf(tensor);
  let grid: string;
  if (choice.kind === "calibrated" && hasObserver(choice.options, tensor)) {
    grid = writeObserver(listing, example, choice.options, choice.batched);
  } else {
    listing.add(choice.kind !== "given" && CHOSEN);
    grid = gridOf(listing, "x", tensor, tensor.shape.length);
  }
  listing.add(`q = torch.quantize_${scheme}(x, ${grid}, torch.q${tensor.dtype})`);
  if (edits.size > 0) {
    listing.add(
      "",
      "# int_repr() is a copy, so the changed codes go into a new tensor.",
      "codes = q.int_repr()",
      ...editsOf("codes", example),
      `q = torch._make_${scheme}_quantized_tensor(codes, ${grid})`,
    );
  }
  return ["q.int_repr()", "q.dequantize()"] as const;
}

/** PyTorch has no percentile observer, and its histogram search finds another range. */
function hasObserver(options: CalibrationOptions, { axis, shape }: QuantizedTensor): boolean {
  // Its per-channel observers need a second axis.
  if (axis !== null && shape.length < 2) return false;
  const wholeType = options.quantMin === undefined && options.quantMax === undefined;
  return wholeType && ["min-max", "moving-average"].includes(methodOf(options));
}

/** Returns the arguments that the observer gives. */
function writeObserver(
  listing: Listing,
  { tensor }: TensorExample,
  options: CalibrationOptions,
  batched: boolean,
): string {
  const rank = tensor.shape.length;
  const axis = tensor.axis === null ? undefined : (tensor.axis + rank) % rank;
  const moving = methodOf(options) === "moving-average";
  const observer = `${moving ? "MovingAverage" : ""}${axis === undefined ? "" : "PerChannel"}MinMaxObserver`;
  const settings = [
    `dtype=torch.q${tensor.dtype}`,
    `qscheme=torch.${schemeOf(tensor)}_${options.symmetric ? "symmetric" : "affine"}`,
    axis !== undefined && `ch_axis=${axis}`,
    options.reduceRange && "reduce_range=True",
    options.averagingConstant !== undefined && `averaging_constant=${options.averagingConstant}`,
  ].filter((setting) => typeof setting === "string");
  listing.add(
    `observer = torch.ao.quantization.${enclose(`${observer}(`, settings, ")", PYTHON.indent)}`,
    batched ? "for batch in x.split(1):\n    observer(batch)" : "observer(x)",
    "scale, zero_point = observer.calculate_qparams()",
  );
  return axis === undefined
    ? "scale.item(), zero_point.item()"
    : `scale.double(), zero_point, ${axis}`;
}

function editsOf(codes: string, { edits }: TensorExample): string[] {
  return Array.from(edits, ([flat, code]) => `${codes}.view(-1)[${flat}] = ${code}`);
}
