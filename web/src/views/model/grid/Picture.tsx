import { useLayoutEffect, useRef } from "preact/hooks";
import { useCore } from "../../../core";
import { shadeByValue, type Shading } from "../../../drawing/shading";
import { useTheme } from "../../../drawing/theme";
import type { Thumbnail } from "./sheet";

/** A thumbnail, in the colour that the style sheet gives its canvas. */
export function Picture({ thumbnail, shading }: { thumbnail: Thumbnail; shading?: Shading }) {
  const zp = useCore();
  const theme = useTheme();
  const canvas = useRef<HTMLCanvasElement>(null);
  const { rows, columns, values } = thumbnail;

  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || values.length === 0) return;
    const shade = shading ?? shadeByValue(zp, values);
    const image = context.createImageData(columns, rows);
    values.forEach((value, pixel) => (image.data[pixel * 4 + 3] = 255 * shade(value)));
    context.putImageData(image, 0, 0);
    context.globalCompositeOperation = "source-in";
    context.fillStyle = getComputedStyle(context.canvas).color;
    context.fillRect(0, 0, columns, rows);
  }, [thumbnail, shading, theme]);

  return (
    <canvas ref={canvas} class="model-picture" width={columns} height={rows} aria-hidden="true" />
  );
}
