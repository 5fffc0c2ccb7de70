import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Difference } from "zeropoint/models";
import { Problem } from "../Problem";
import { useAnswer } from "../session";

interface GraphMapProps {
  /** The one that gave the graph, for a file that has none. */
  order: string;
  selected: string;
  /** In the order in which they ran. */
  differences: readonly Difference[];
  onSelect(layer: string): void;
}

const STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

/** The layers with their branches. Only the selected one is a tab stop, and arrows move on. */
export function GraphMap({ order, selected, differences, onSelect }: GraphMapProps) {
  const { value: layout, problem } = useAnswer(
    (worker, state) => worker.layOut(state, order),
    [order],
  );
  const pane = useRef<HTMLDivElement>(null);
  const counts = useMemo(
    () => new Map(differences.map(({ layer, count }) => [layer, count])),
    [differences],
  );
  const edges = useMemo(
    () =>
      layout?.edges.map((points) => `M${points.map(({ x, y }) => `${x} ${y}`).join("L")}`).join(""),
    [layout],
  );

  useEffect(() => {
    const box = pane.current;
    const node = box?.querySelector<HTMLElement>("[aria-current]");
    if (!box || !node) return;
    const [outer, inner] = [box.getBoundingClientRect(), node.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom)
      box.scrollTop = node.offsetTop - box.clientHeight / 2;
    if (inner.left < outer.left || inner.right > outer.right)
      box.scrollLeft = node.offsetLeft - (box.clientWidth - inner.width) / 2;
    if (box.contains(document.activeElement)) node.focus({ preventScroll: true });
  }, [selected, layout]);

  if (!layout) return <Problem>{problem}</Problem>;
  const { width, height, box, nodes } = layout;

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    const next = step && nodes[nodes.findIndex(({ key }) => key === selected) + step];
    if (!next || next.isInput) return;
    event.preventDefault();
    onSelect(next.key);
  }

  return (
    <div
      ref={pane}
      class="model-graph"
      role="group"
      aria-label="Graph"
      data-part="graph"
      onKeyDown={onKeyDown}
    >
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden="true">
          <path d={edges} />
        </svg>
        {nodes.map(({ key, isInput, x, y }) => (
          <button
            key={key}
            type="button"
            class={key === differences[0]?.layer ? "parts" : undefined}
            style={{ left: x - box.width / 2, top: y - box.height / 2, ...box }}
            title={key}
            disabled={isInput}
            tabIndex={key === selected ? 0 : -1}
            aria-current={key === selected ? "true" : undefined}
            onClick={() => onSelect(key)}
          >
            <span>
              <bdi dir="ltr">{key}</bdi>
            </span>
            {counts.has(key) && (
              <b class="error">
                {counts.get(key)}
                <span class="visually-hidden"> differ</span>
              </b>
            )}
          </button>
        ))}
      </div>
    </div>
  );
}
