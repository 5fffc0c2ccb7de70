/** Many inputs of a model, from the user's files. */

import type { Tensor } from "zeropoint";
import { type GivenTensor, type ModelOutput, openModel } from "zeropoint/models";

/** An archive, which the worker opens, or numbers that the page has read. */
export type SampleData = Blob | Tensor;

export async function readArchive(file: Blob): Promise<ModelOutput[]> {
  const archive = await openModel(file);
  try {
    return archive.asDump();
  } finally {
    archive.dispose();
  }
}

export async function tensorsOf(data: readonly SampleData[]): Promise<GivenTensor[]> {
  const tensors: GivenTensor[] = [];
  for (const each of data)
    tensors.push(...(each instanceof Blob ? await readArchive(each) : [each]));
  return tensors;
}
