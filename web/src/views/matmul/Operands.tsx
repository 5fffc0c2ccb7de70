import { useState } from "preact/hooks";
import { HeatMap } from "../../components/HeatMap";
import { ParamsCaption } from "../../components/ParamsCaption";
import { describeShape } from "../../drawing/shape";
import { footprintsOf } from "./footprints";
import type { Shown, Traced } from "./jobs";
import { type OperandCell, OperandSteps } from "./OperandSteps";

interface OperandsProps {
  operation: Shown;
  /** The selected output, once the core has followed it. */
  traced: Traced | undefined;
  selected: number;
  onSelect(flat: number): void;
}

/** The product in real numbers above the same in integers, with one output's sources lit. */
export function Operands({ operation, traced, selected, onSelect }: OperandsProps) {
  const { names, floatAnswer, output, sketches } = operation;
  const [inspected, inspect] = useState<OperandCell | null>(null);
  const footprints = traced && footprintsOf(operation, traced);
  const outputCells = { shape: floatAnswer.shape, selected, onSelect };
  const drawn = (values: ArrayLike<number>) => ({ values, sketch: sketches.get(values) });

  function operandMap(operand: "a" | "b", kind: "real" | "integer") {
    const { real, quantized } = operation[operand];
    const cells = {
      ...footprints?.[operand],
      kind,
      shape: real.shape,
      selected: inspected?.operand === operand ? inspected.flat : undefined,
      onSelect: quantized && ((flat: number) => inspect({ operand, flat })),
    };
    if (kind === "real") {
      return (
        <HeatMap
          {...cells}
          label={names[operand]}
          caption={describeShape(real.shape)}
          {...drawn(real.values)}
        />
      );
    }
    if (!quantized) {
      return (
        <p class="empty">
          The layer chooses a grid for {names[operand]} each time it runs. The products below show
          the codes.
        </p>
      );
    }
    return (
      <HeatMap
        {...cells}
        label={`${names[operand]} codes`}
        caption={<ParamsCaption params={quantized} />}
        {...drawn(quantized.codes)}
      />
    );
  }

  return (
    <>
      <div class="product">
        {operandMap("a", "real")}
        <span class="sign">{names.sign}</span>
        {operandMap("b", "real")}
        <span class="sign">=</span>
        <HeatMap
          {...outputCells}
          kind="real"
          label="Float answer"
          caption={describeShape(floatAnswer.shape)}
          {...drawn(floatAnswer.values)}
        />
      </div>
      <div class="passage" aria-hidden="true">
        <span>{operation.a.quantized && "↓ quantize"}</span>
        <span>↓ quantize</span>
        <span>{output.kind === "codes" && "↑ read back"}</span>
      </div>
      <div class="product">
        {operandMap("a", "integer")}
        <span class="sign">{names.sign}</span>
        {operandMap("b", "integer")}
        <span class="sign">=</span>
        <HeatMap
          {...outputCells}
          kind={output.kind === "floats" ? "real" : "integer"}
          label={output.kind === "accumulators" ? "Accumulators" : "Output"}
          caption={
            output.kind === "codes" ? (
              <ParamsCaption params={output.tensor} />
            ) : output.kind === "floats" ? (
              "float32"
            ) : (
              "int32"
            )
          }
          {...drawn(output.values)}
        />
      </div>
      {inspected && (
        <OperandSteps operation={operation} cell={inspected} onClose={() => inspect(null)} />
      )}
    </>
  );
}
