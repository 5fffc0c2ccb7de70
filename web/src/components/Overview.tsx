import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { clamp } from "../drawing/scales";
import type { Shading } from "../drawing/shading";
import { sheetOf, sizeOf } from "../drawing/shape";
import { useTheme } from "../drawing/theme";

/** A finer picture would take longer to pool and to paint, and an outlier would be a speck in it. */
const MOST_PIXELS = { across: 160, down: 100 };
/** Up to this many values, a tensor keeps its last axis alone across. */
const MOST_UNFOLDED = 4096;

/** A tensor at the size of a small picture: the extremes of the values under each pixel. */
export interface Sketch {
  width: number;
  height: number;
  lowest: Float32Array;
  highest: Float32Array;
  /** The finite extremes of the whole picture. */
  min: number;
  max: number;
}

interface OverviewProps {
  values: ArrayLike<number>;
  rows: number;
  columns: number;
  shading: Shading;
  sketch?: Sketch;
  shownRows: readonly number[];
  shownColumns: readonly number[];
  onSelect?(flat: number): void;
}

/** A whole tensor on a canvas, with a frame around the cells that are written out. */
export function Overview(props: OverviewProps) {
  const { values, rows, columns, shading, shownRows, shownColumns, onSelect } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  const sketch = useMemo(
    () => props.sketch ?? sketchOf(values, rows, columns),
    [props.sketch, values, rows, columns],
  );

  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, sketch, shading, medianShade(values, shading));
  }, [sketch, shading, theme]);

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

/** A large tensor takes more axes across, or a convolution's weights would be a ribbon 3 wide. */
export function layoutOf(shape: readonly number[]): { rows: number; columns: number } {
  let { rows, columns } = sheetOf(shape);
  if (sizeOf(shape) <= MOST_UNFOLDED) return { rows, columns };
  for (const length of shape.slice(1, -1).reverse()) {
    if (rows <= 16 * columns) break;
    rows /= length;
    columns *= length;
  }
  return { rows, columns };
}

export function sketchOf(values: ArrayLike<number>, rows: number, columns: number): Sketch {
  const width = Math.min(columns, MOST_PIXELS.across);
  const height = Math.min(rows, MOST_PIXELS.down);
  const lowest = new Float32Array(width * height).fill(Infinity);
  const highest = new Float32Array(width * height).fill(-Infinity);
  const ends = Int32Array.from({ length: width }, (_, x) => Math.ceil(((x + 1) * columns) / width));
  for (let row = 0; row < rows; row++) {
    const firstPixel = Math.floor((row * height) / rows) * width;
    poolRow(values, row * columns, ends, lowest, highest, firstPixel);
  }
  let [min, max] = [Infinity, -Infinity];
  for (let pixel = 0; pixel < lowest.length; pixel++) {
    const [low, high] = [lowest[pixel] ?? NaN, highest[pixel] ?? NaN];
    if (low < min && low > -Infinity) min = low;
    if (high > max && high < Infinity) max = high;
  }
  return { width, height, lowest, highest, min, max };
}

function poolRow(
  values: ArrayLike<number>,
  start: number,
  ends: Int32Array,
  lowest: Float32Array,
  highest: Float32Array,
  firstPixel: number,
) {
  for (let x = 0, flat = start; x < ends.length; x++) {
    let low = lowest[firstPixel + x] ?? 0;
    let high = highest[firstPixel + x] ?? 0;
    for (const end = start + (ends[x] ?? 0); flat < end; flat++) {
      const value = values[flat] ?? 0;
      if (value < low) low = value;
      if (value > high) high = value;
    }
    lowest[firstPixel + x] = low;
    highest[firstPixel + x] = high;
  }
}

/** A pixel that covers many values shows the least typical of them, so outliers stay visible. */
function paint(canvas: HTMLCanvasElement, sketch: Sketch, shading: Shading, typical: number) {
  const { width, height, lowest, highest } = sketch;
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context || lowest.length === 0) return;

  const image = context.createImageData(width, height);
  const { data } = image;
  for (let pixel = 0; pixel < lowest.length; pixel++) {
    const low = shading(lowest[pixel] ?? 0);
    const high = shading(highest[pixel] ?? 0);
    data[pixel * 4 + 3] = 255 * (Math.abs(low - typical) > Math.abs(high - typical) ? low : high);
  }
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
