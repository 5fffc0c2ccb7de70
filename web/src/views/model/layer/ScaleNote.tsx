import type { ModelLayer } from "zeropoint/models";
import { countOf } from "../../../drawing/text";
import type { Stored } from "../grid/useStored";
import { Name } from "../Name";
import { useSession } from "../session";
import { Parameter } from "./Parameters";

/** Why a layer has more than one scale, in the names that its framework uses. */
export function ScaleNote({ layer, stored }: { layer: ModelLayer; stored: Stored }) {
  const { framework } = useSession().model;
  const { tensor, summary } = stored;
  if (tensor.packing) {
    const { name, codeBits, scales, parts } = tensor.packing;
    return (
      <>
        These are codes of {codeBits} bits with {countOf(scales, "scale")}, packed as {name} does
        {parts.length > 0 && (
          <>
            , in <Name>{parts.join(", ")}</Name>
          </>
        )}
        . The steps above say where each number of the chosen weight lies. The{" "}
        <a href="#/formats">Formats view</a> takes a block apart.
      </>
    );
  }
  if (tensor.scales === 0) {
    return tensor.dtype.includes("float") ? (
      <>
        These weights are floats and have no scale. The Tensor view shows what one would do to them.
      </>
    ) : (
      <>The file holds these integers, but no scale that says what they stand for.</>
    );
  }

  const group = summary?.blockSize ? "block" : "channel";
  const own =
    summary && tensor.scales === 1 ? (
      <>
        their own, <Parameter value={summary.scale[0]} />
      </>
    ) : (
      `their own, one for each ${group}`
    );
  if (framework !== "pytorch" || layer.form !== "requantized" || layer.output.scale === null) {
    return (
      <>
        Input, weights and output each lie on a grid of their own. Calibration or the runtime
        chooses the scales of input and output from the data that passes. The weights have {own},
        chosen from the weights alone.
      </>
    );
  }
  return (
    <>
      <code>
        <Name>{layer.name ? `${layer.name}.scale` : "scale"}</Name>
      </code>{" "}
      is not the weights’ scale. It is the output’s, <Parameter value={layer.output.scale} />,
      chosen from the results that calibration saw. The weights have {own}, which PyTorch keeps with
      their codes in <code>_packed_params</code>.
    </>
  );
}
