// The model fixtures, and what their frameworks recorded beside them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./cli.js";

export const fixtures = join(root, "tests/fixtures/models");
export const samples = join(root, "web/public/samples");

export const fixtureNames = readdirSync(fixtures)
  .filter((name) => /\.\w+\.json$/.test(name))
  .map((name) => name.slice(0, -".json".length));

export const truthOf = (name) => JSON.parse(readFileSync(join(fixtures, `${name}.json`), "utf8"));

/** A recorded array as nested lists. */
export function nested({ shape, values }) {
  if (shape.length === 0) return typeof values[0] === "boolean" ? Number(values[0]) : values[0];
  const size = values.length / shape[0];
  return Array.from({ length: shape[0] }, (_, row) =>
    nested({ shape: shape.slice(1), values: values.slice(row * size, (row + 1) * size) }),
  );
}

/** One word for the shell. */
export const quoted = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;

const SAFETENSORS_TYPES = {
  Int8Array: "I8",
  Uint8Array: "U8",
  Uint8ClampedArray: "F8_E4M3",
  Int32Array: "I32",
  Float32Array: "F32",
};

/** A safetensors file of `{ name: [shape, typedArray] }`. */
export function safetensors(tensors) {
  let offset = 0;
  const header = Object.entries(tensors).map(([name, [shape, array]]) => {
    const data_offsets = [offset, (offset += array.byteLength)];
    return [name, { dtype: SAFETENSORS_TYPES[array.constructor.name], shape, data_offsets }];
  });
  const text = Buffer.from(JSON.stringify(Object.fromEntries(header)));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(text.length);
  const data = Object.values(tensors).map(([, array]) => Buffer.from(array.buffer));
  return Buffer.concat([length, text, ...data]);
}
