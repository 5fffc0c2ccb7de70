/** Where the graph's nodes and edges are drawn, from top to bottom. */

import { Graph as Drawing, layout } from "@dagrejs/dagre";
import type { Graph } from "zeropoint/models";

interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** The size of every node. */
  box: { width: number; height: number };
  /** The inputs, then the layers, each by its centre. */
  nodes: (Point & { key: string; isInput: boolean })[];
  edges: Point[][];
}

const BOX = { width: 176, height: 36 };
/** Laying out more takes many seconds. */
const MOST_NODES = 1500;

export function layOut(graph: Graph): Layout {
  if (graph.nodes.length > MOST_NODES) {
    throw new Error(`A graph of more than ${MOST_NODES} layers is not drawn. Pick one by name.`);
  }
  const sources = [
    ...graph.inputs.map((name, order) => ({ name: `input_${order}`, inputs: [], outputs: [name] })),
    ...graph.nodes,
  ];
  const producers = new Map(
    sources.flatMap(({ name, outputs }) => outputs.map((one) => [one, name])),
  );
  const drawing = new Drawing().setGraph({ ranksep: 18, nodesep: 16, marginx: 8, marginy: 8 });
  for (const { name } of sources) drawing.setNode(name, { ...BOX });
  for (const { name, inputs } of graph.nodes) {
    for (const producer of inputs.map((input) => producers.get(input))) {
      if (producer !== undefined) drawing.setEdge(producer, name, {});
    }
  }
  layout(drawing);
  const { width = 0, height = 0 } = drawing.graph() as Partial<Layout>;
  return {
    width,
    height,
    box: BOX,
    nodes: sources.map(({ name }, order) => {
      const { x, y } = drawing.node(name) as Point;
      return { key: name, isInput: order < graph.inputs.length, x, y };
    }),
    edges: drawing.edges().map((edge) => (drawing.edge(edge) as { points: Point[] }).points),
  };
}
