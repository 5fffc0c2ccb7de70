import { useLayoutEffect, useRef } from "preact/hooks";
import { useMediaQuery } from "../drawing/hooks";
import { clamp } from "../drawing/scales";
import type { Shading } from "../drawing/shading";

const MOST_PIXELS = 256;

interface OverviewProps {
  values: ArrayLike<number>;
  rows: number;
  columns: number;
  shading: Shading;
  shownRows: readonly number[];
  shownColumns: readonly number[];
  onSelect?(flat: number): void;
}

/** A whole tensor on a canvas, with a frame around the cells that are written out. */
export function Overview(props: OverviewProps) {
  const { values, rows, columns, shading, shownRows, shownColumns, onSelect } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useMediaQuery("(prefers-color-scheme: dark)");

  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, props);
  }, [values, rows, columns, shading, dark]);

  function onClick(event: MouseEvent) {
    const box = canvas.current?.getBoundingClientRect();
    if (!box) return;
    const pick = (share: number, count: number) => clamp(Math.floor(share * count), 0, count - 1);
    const row = pick((event.clientY - box.top) / box.height, rows);
    onSelect?.(row * columns + pick((event.clientX - box.left) / box.width, columns));
  }

  const percent = (part: number | undefined, whole: number) => `${(100 * (part ?? 0)) / whole}%`;
  return (
    <div
      class="overview"
      style={{ aspectRatio: `${clamp(columns / rows, 1.6, 10)} / 1` }}
      aria-hidden="true"
    >
      <canvas ref={canvas} onClick={onClick} />
      <div
        class="overview-frame"
        style={{
          top: percent(shownRows[0], rows),
          left: percent(shownColumns[0], columns),
          height: percent(shownRows.length, rows),
          width: percent(shownColumns.length, columns),
        }}
      />
    </div>
  );
}

/** A pixel that covers many values shows the least typical of them, so outliers stay visible. */
function paint(canvas: HTMLCanvasElement, { values, rows, columns, shading }: OverviewProps) {
  const width = (canvas.width = Math.min(columns, MOST_PIXELS));
  const height = (canvas.height = Math.min(rows, MOST_PIXELS));
  const context = canvas.getContext("2d");
  if (!context) return;

  const lowest = new Float32Array(width * height).fill(Infinity);
  const highest = new Float32Array(width * height).fill(-Infinity);
  for (let row = 0; row < rows; row++) {
    const firstPixel = Math.floor((row * height) / rows) * width;
    for (let column = 0; column < columns; column++) {
      const pixel = firstPixel + Math.floor((column * width) / columns);
      const value = values[row * columns + column] ?? 0;
      if (value < (lowest[pixel] ?? 0)) lowest[pixel] = value;
      if (value > (highest[pixel] ?? 0)) highest[pixel] = value;
    }
  }

  const image = context.createImageData(width, height);
  const middle = medianShade(values, shading);
  lowest.forEach((value, pixel) => {
    const low = shading(value);
    const high = shading(highest[pixel] ?? 0);
    image.data[pixel * 4 + 3] =
      255 * (Math.abs(low - middle) > Math.abs(high - middle) ? low : high);
  });
  context.putImageData(image, 0, 0);

  // The image holds only opacity; the style sheet supplies the colour.
  context.globalCompositeOperation = "source-in";
  context.fillStyle = getComputedStyle(canvas).color;
  context.fillRect(0, 0, width, height);
}

/** The typical shade, from a sample. */
function medianShade(values: ArrayLike<number>, shading: Shading): number {
  const count = 101;
  const shades = Array.from({ length: count }, (_, sample) =>
    shading(values[Math.floor((sample * values.length) / count)] ?? 0),
  );
  return shades.sort((a, b) => a - b)[(count - 1) / 2] ?? 0;
}
