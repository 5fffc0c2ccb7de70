import { useState } from "preact/hooks";
import { holdLocally } from "../../../address/localData";
import { FileLink } from "../../../components/FileLink";
import { digitOf, FULL_PIXEL, pixelsOf, SIDE } from "../../../components/pad/digit";
import { Pad } from "../../../components/pad/Pad";
import { messageOf } from "../../../core";
import { clamp } from "../../../drawing/scales";
import { describeShape, sequence } from "../../../drawing/shape";
import { TensorField } from "../../../form/TensorField";
import type { ModelForm } from "../fields";
import { Problem } from "../Problem";
import { useSession } from "../session";
import { imageAsInput, pictureAxis } from "./image";
import type { WholeDrill } from "./useWholeRun";

function asText(digit: string): string {
  const values = pixelsOf(digit).map((pixel) => pixel / FULL_PIXEL);
  return sequence(0, SIDE)
    .map((row) => values.slice(row * SIDE, (row + 1) * SIDE).join(","))
    .join("\n");
}

function asDigit(values: ArrayLike<number> | undefined): string {
  const ink = (flat: number) => Math.round((values?.[flat] || 0) * FULL_PIXEL);
  return digitOf(sequence(0, SIDE * SIDE).map((flat) => clamp(ink(flat), 0, FULL_PIXEL)));
}

/** The model's input: typed, from a file or a picture, or for the sample drawn. */
export function RunInput({ form, drill }: { form: ModelForm; drill: WholeDrill }) {
  const isDigits = useSession().state.source.key === "digits";
  const [problem, setProblem] = useState<string>();
  const [wanted, ...others] = drill.inputs;
  if (!wanted) return null;
  if (others.length > 0) {
    return (
      <p class="note">
        This model has {drill.inputs.length} inputs, which run on stripes until you open a dump that
        holds them.
      </p>
    );
  }

  // Where the file leaves the sides open, a picture gets those of the last input that ran.
  const ran = drill.run?.inputShape;
  const picture = { ...wanted, shape: ran?.length === 4 ? [1, ...ran.slice(1)] : wanted.shape };
  const axis = pictureAxis(picture, drill.channelAxis);
  const lengths = wanted.shape.map((length, at) => (wanted.freeAxes.includes(at) ? "any" : length));
  const shape = wanted.hasAnyShape
    ? "any shape"
    : lengths.includes("any")
      ? lengths.join(" × ")
      : describeShape(wanted.shape);

  async function openImage(file: File, channelAxis: number) {
    try {
      form.set({ model_input: holdLocally(await imageAsInput(file, picture, channelAxis)) });
      setProblem(undefined);
    } catch (error) {
      setProblem(`${file.name} could not be read as a picture: ${messageOf(error)}`);
    }
  }

  return (
    <div class="model-run-input">
      {isDigits && (
        <div>
          <Pad
            digit={asDigit(drill.pixels)}
            onDraw={(digit) => form.set({ model_input: asText(digit) }, { continuous: true })}
          />
          <button
            type="button"
            class="model-link"
            onClick={() => form.set({ model_input: asText(asDigit([])) })}
          >
            Clear the drawing
          </button>
        </div>
      )}
      <div>
        <TensorField
          form={form}
          name="model_input"
          label={`Your input: ${wanted.dtype}, ${shape}`}
          rows={4}
          placeholder={isDigits ? "Blank runs a seven" : "Blank runs stripes, or the dump’s input"}
        />
        {axis !== undefined && (
          <FileLink
            name="image_file"
            accept="image/*"
            onFile={(file) => void openImage(file, axis)}
          >
            Open a picture
          </FileLink>
        )}
        <Problem>{problem}</Problem>
      </div>
    </div>
  );
}
