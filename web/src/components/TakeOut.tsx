import type { Params, Tensor } from "zeropoint";
import { useCore } from "../core";
import { sheetOf } from "../drawing/shape";
import { CopyButton } from "./CopyButton";
import { download } from "./download";

interface TakeOutProps {
  /** Such as "codes". It also names the files. */
  noun: string;
  tensor: Tensor;
  params?: Params;
}

/** Gives the whole of a result to the clipboard, or as a file. */
export function TakeOut({ noun, tensor, params }: TakeOutProps) {
  const zp = useCore();
  if (tensor.values.length === 0) return null;
  const { rows, columns } = sheetOf(tensor.shape);
  const save = (extension: string, shape: readonly number[]) =>
    download(
      new Blob([zp.writeTensor(extension, { ...tensor, shape: [...shape] })]),
      `${noun}.${extension}`,
    );
  function paramsAsText({ dtype, scale, zeroPoint, axis, blockSize }: Params): string {
    const plain = (numbers: number | ArrayLike<number>) =>
      typeof numbers === "number" ? numbers : Array.from(numbers);
    const [scales, zeroPoints] = [plain(scale), plain(zeroPoint)];
    return JSON.stringify({
      dtype,
      scale: scales,
      zero_point: zeroPoints,
      axis,
      block_size: blockSize,
    });
  }
  return (
    <div class="take-out" role="group" aria-label={`Take the ${noun} out`}>
      <CopyButton text={() => new TextDecoder().decode(zp.writeTensor("txt", tensor))}>
        Copy the {noun}
      </CopyButton>
      {params && <CopyButton text={() => paramsAsText(params)}>Copy the parameters</CopyButton>}
      <button type="button" class="copy-button" onClick={() => save("csv", [rows, columns])}>
        Save as CSV
      </button>
      <button type="button" class="copy-button" onClick={() => save("npy", tensor.shape)}>
        Save as .npy
      </button>
    </div>
  );
}
