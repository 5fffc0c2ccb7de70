import type { ComponentType } from "preact";
import type { Navigation } from "../address/useAddress";
import { FormulaView } from "./formula/FormulaView";
import { MatmulView } from "./matmul/MatmulView";
import { TensorView } from "./tensor/TensorView";

export interface View {
  /** The view's name in a link: `#/path?…`. */
  path: string;
  title: string;
  Component: ComponentType<Navigation>;
}

/** In the order of the menu. The first is the front page. */
export const views: readonly View[] = [
  { path: "formula", title: "Formula", Component: FormulaView },
  { path: "tensor", title: "Tensor", Component: TensorView },
  { path: "matmul", title: "Matmul", Component: MatmulView },
];
