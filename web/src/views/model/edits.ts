/** Changed codes, written in a link as on the command line: `fc.weight[0,3]=7;fc.weight[1,0]=-5`. */

import type { ModelDescription } from "zeropoint/models";
import type { FieldReader } from "../../form/FieldReader";
import type { ModelField } from "./fields";

export interface Edit {
  tensor: string;
  index: readonly number[];
  code: number;
}

const EDIT = /(.*?)\[([\d, ]*)\] *= *(-?\d+) *(?:; *|$)/gsy;

export function readEdits(read: FieldReader<ModelField>): Edit[] {
  const text = read.text("edits");
  const matches = [...text.matchAll(EDIT)];
  if (matches.reduce((length, [whole]) => length + whole.length, 0) < text.length) {
    read.refuse("edits", "The link’s edits are left out: they are written like fc.weight[0,3]=7.");
  }
  return matches.map(([, tensor = "", index = "", code]) => ({
    tensor,
    index: (index.match(/\d+/g) ?? []).map(Number),
    code: Number(code),
  }));
}

export function formatEdits(edits: readonly Edit[]): string {
  return edits.map(({ tensor, index, code }) => `${tensor}[${index.join()}]=${code}`).join(";");
}

/** A link may say LAYER.weight for a tensor that the file calls something else. */
export function underOwnNames(edits: readonly Edit[], model: ModelDescription): readonly Edit[] {
  return edits.map((edit) => {
    if (model.tensors.some(({ name }) => name === edit.tensor)) return edit;
    const [, layerName, part] = /^(.*)\.(weight|bias)$/s.exec(edit.tensor) ?? [];
    const layer = model.layers.find(({ name }) => name === layerName);
    return { ...edit, tensor: (part === "bias" ? layer?.bias : layer?.weight) ?? edit.tensor };
  });
}
