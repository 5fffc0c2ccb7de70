import type { ModelDescription } from "zeropoint/models";

/**
 * For each layer, the nearest layers whose outputs reach it; none where only the model's input does.
 * A file with no graph does not say.
 */
export function findFeeders({ graph, layers }: ModelDescription): Map<string, string[]> {
  const isLayer = new Set(layers.map(({ name }) => name));
  const origins = new Map<string, string[]>();
  const feeders = new Map<string, string[]>();
  for (const { name, inputs, outputs } of graph?.nodes ?? []) {
    const own = [...new Set(inputs.flatMap((input) => origins.get(input) ?? []))];
    if (isLayer.has(name)) feeders.set(name, own);
    for (const output of outputs) origins.set(output, isLayer.has(name) ? [name] : own);
  }
  return feeders;
}
