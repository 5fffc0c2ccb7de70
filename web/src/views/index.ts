import type { ComponentType } from "preact";
import type { Navigation } from "../address/useAddress";
import { FormulaView } from "./formula/FormulaView";
import { lazyView } from "./lazyView";

export interface View {
  /** The view's name in a link: `#/path?…`. */
  path: string;
  title: string;
  Component: ComponentType<Navigation>;
}

/** In the order of the menu. The first is the front page. */
export const views: readonly View[] = [
  { path: "formula", title: "Formula", Component: FormulaView },
  {
    path: "tensor",
    title: "Tensor",
    Component: lazyView(async () => (await import("./tensor/TensorView")).TensorView),
  },
  {
    path: "matmul",
    title: "Matmul",
    Component: lazyView(async () => (await import("./matmul/MatmulView")).MatmulView),
  },
  {
    path: "model",
    title: "Model",
    Component: lazyView(async () => (await import("./model/ModelView")).ModelView),
  },
  {
    path: "faults",
    title: "Faults",
    Component: lazyView(async () => (await import("./faults/FaultsView")).FaultsView),
  },
  {
    path: "speed",
    title: "Speed",
    Component: lazyView(async () => (await import("./speed/SpeedView")).SpeedView),
  },
  {
    path: "lessons",
    title: "Lessons",
    Component: lazyView(async () => (await import("./lessons/LessonsView")).LessonsView),
  },
];
