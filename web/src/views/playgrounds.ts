/** The views that stand alone, and that a lesson can mount. */

import type { ComponentType } from "preact";
import type { Navigation } from "../address/useAddress";
import { FormulaView } from "./formula/FormulaView";
import { lazyView } from "./lazyView";

export interface View {
  /** The view's name in a link: `#/path?…`. */
  path: string;
  title: string;
  /** The menu's tooltip. */
  summary: string;
  Component: ComponentType<Navigation>;
}

export const playgrounds: readonly View[] = [
  {
    path: "formula",
    title: "Formula",
    summary: "One number becomes an integer",
    Component: FormulaView,
  },
  {
    path: "tensor",
    title: "Tensor",
    summary: "Many numbers share a scale",
    Component: lazyView(async () => (await import("./tensor/TensorView")).TensorView),
  },
  {
    path: "matmul",
    title: "Matmul",
    summary: "A layer runs in integers",
    Component: lazyView(async () => (await import("./matmul/MatmulView")).MatmulView),
  },
  {
    path: "formats",
    title: "Formats",
    summary: "FP8, MX, NF4 and GGUF’s blocks",
    Component: lazyView(async () => (await import("./formats/FormatsView")).loadFormatsView()),
  },
  {
    path: "model",
    title: "Model",
    summary: "Look inside a quantized file",
    Component: lazyView(async () => (await import("./model/ModelView")).ModelView),
  },
  {
    path: "faults",
    title: "Faults",
    summary: "Flip the bits of a digit classifier",
    Component: lazyView(async () => (await import("./faults/FaultsView")).FaultsView),
  },
  {
    path: "speed",
    title: "Speed",
    summary: "Scalar against SIMD in this browser",
    Component: lazyView(async () => (await import("./speed/SpeedView")).SpeedView),
  },
];
