import type { Zeropoint } from "zeropoint";
import { FileLink } from "../../components/FileLink";
import { messageOf } from "../../core";
import { Name } from "./Name";
import { addressOf, fetchSample } from "./samples";
import type { SampleData } from "./worker/samples";

const ARCHIVE = /\.(npy|npz|safetensors|pt)$/i;

export async function readText(zp: Zeropoint, file: File) {
  try {
    return zp.readTensor(new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`, { cause: error });
  }
}

export async function readSamples(zp: Zeropoint, file: File): Promise<SampleData> {
  if (ARCHIVE.test(file.name)) return file;
  const { shape, values, isFloat } = await readText(zp, file);
  return { shape, values: isFloat ? Float32Array.from(values) : values };
}

/** One of the site's own files, which goes with its digit classifiers. */
export async function sampleFile(name: string): Promise<File> {
  return new File([await fetchSample(addressOf(name))], name);
}

/** Offers to open a file, or names the one that is open. */
export function SampleFile(props: {
  name: string;
  file: File | undefined;
  onFile(file: File | undefined): void;
  children: string;
}) {
  const { name, file, onFile, children } = props;
  return file ? (
    <p class="note">
      <Name>{file.name}</Name> stays in this tab.{" "}
      <button type="button" class="model-link" onClick={() => onFile(undefined)}>
        Close it
      </button>
    </p>
  ) : (
    <FileLink name={name} onFile={onFile}>
      {children}
    </FileLink>
  );
}
