/** Where a model comes from: a sample of the site, or files that stay in this tab. */

import type { PackingOptions } from "zeropoint/models";
import { localToken } from "../../address/localData";
import type { FieldReader } from "../../form/FieldReader";
import type { ModelField } from "./fields";
import { addressOf, type Sample, SAMPLES } from "./samples";

export interface Source {
  /** A sample's name, or the token that stands for dropped files in the link. */
  key: string;
  name: string;
  /** A file, or a sample's address. */
  content: File | string;
  externalData: Record<string, File>;
  /** What the user says of a low-bit checkpoint. */
  packing?: PackingOptions;
}

const MODEL_EXTENSION = /\.(onnx|pt[h2]?|gguf|tflite|safetensors|np[yz])$/i;

/** A File is only a reference, so these cost little and outlive the view. */
const dropped = new Map<string, Source>();

/** The same files have the same token, so a link finds them again after a reload. */
function tokenOf(files: readonly File[]): string {
  const identity = files.map(({ name, size, lastModified }) => [name, size, lastModified]).join();
  let hash = 0;
  for (let at = 0; at < identity.length; at++)
    hash = (hash * 131 + identity.charCodeAt(at)) % 2 ** 45;
  return localToken(hash.toString(36));
}

/** Of several files, one is the model and the others hold its data. */
export function holdFiles(files: readonly File[]): Source | undefined {
  const rank = ({ name }: File) => (/\.onnx$/i.test(name) ? 0 : MODEL_EXTENSION.test(name) ? 1 : 2);
  const [model, ...data] = files.toSorted((a, b) => rank(a) - rank(b) || a.size - b.size);
  if (!model) return undefined;
  if (data.some((file) => rank(file) < 2))
    throw new Error("those are several models: open one at a time");
  const source = {
    key: tokenOf([model, ...data]),
    name: model.name,
    content: model,
    externalData: Object.fromEntries(data.map((file) => [file.name, file])),
  };
  dropped.set(source.key, source);
  return source;
}

export function readSource(read: FieldReader<ModelField>): Source {
  const packing = {
    gptqVersion: read.optionalNumber("gptq_version"),
    gptqWraps: read.flag("gptq_wraps") || undefined,
    blockSize: read.optionalNumber("block_size"),
    quantMin: read.optionalNumber("quant_min"),
    quantMax: read.optionalNumber("quant_max"),
  };
  return { ...readFiles(read), packing };
}

/** Equal for sources that open alike. */
export function identityOf({ key, packing = {} }: Source): string {
  return key + JSON.stringify(packing);
}

function readFiles(read: FieldReader<ModelField>): Source {
  if (!read.isBlank("file")) {
    return (
      dropped.get(read.text("file")) ??
      read.refuse(
        "file",
        "This link was made with a file, which stayed in that browser tab. Open it here again.",
      )
    );
  }
  const key = read.isBlank("sample")
    ? "convnet"
    : read.choice("sample", Object.keys(SAMPLES) as Sample[]);
  return { key, name: SAMPLES[key], content: addressOf(SAMPLES[key]), externalData: {} };
}
