import { useEffect, useMemo } from "preact/hooks";
import { Pager, usePage } from "../../../components/Pager";
import { linearScale } from "../../../drawing/scales";
import { describeIndex } from "../../../drawing/shape";
import { countOf, typeset } from "../../../drawing/text";
import type { Traced } from "../worker/runs";

const PRODUCTS_PER_PAGE = 9;

interface ProductsProps {
  label: string;
  traced: Traced;
  weightShape: readonly number[];
  selected: number;
  onSelect(position: number): void;
}

/** Each product of one output, which leads to the weight that it was made with. */
export function Products({ label, traced, weightShape, selected, onSelect }: ProductsProps) {
  const { terms, pairs, weights } = traced;
  const page = usePage(terms.length, PRODUCTS_PER_PAGE);
  useEffect(() => {
    if (selected >= 0) page.show(selected);
  }, [selected]);

  const toPercent = useMemo(() => {
    const sums = terms.map(({ runningSum }) => runningSum);
    const low = sums.reduce((a, b) => Math.min(a, b), 0);
    return linearScale({ low, high: sums.reduce((a, b) => Math.max(a, b), 0) }, 0, 100);
  }, [terms]);
  const clipped = pairs.filter(({ exact, kept }) => exact !== kept);
  const nextClipped = clipped.find(({ first }) => first > selected) ?? clipped[0];
  const integer = (value: number) => typeset(String(value));

  return (
    <div class="model-products" data-part="products">
      <table class="model-table">
        <caption class="eyebrow">{label}</caption>
        <thead>
          <tr>
            <th scope="col">weight at</th>
            <th scope="col">input</th>
            <th scope="col">weight</th>
            <th scope="col">product</th>
            <th scope="col">running sum</th>
            <td class="model-bars" />
          </tr>
        </thead>
        <tbody>
          {terms.slice(page.first, page.end).map(({ input, weight, product, runningSum }, row) => {
            const position = page.first + row;
            const from = toPercent(terms[position - 1]?.runningSum ?? 0);
            const to = toPercent(runningSum);
            return (
              <tr
                key={position}
                class={position === selected ? "choosable chosen" : "choosable"}
                onClick={() => onSelect(position)}
              >
                <th scope="row">
                  <button type="button" class="model-link" aria-pressed={position === selected}>
                    {describeIndex(weightShape, weights[position] ?? 0)}
                  </button>
                </th>
                <td>{integer(input)}</td>
                <td>{integer(weight)}</td>
                <td>{integer(product)}</td>
                <td class="integer">{integer(runningSum)}</td>
                <td class="model-bars integer">
                  <span
                    class={product < 0 ? "hollow" : undefined}
                    style={{
                      marginLeft: `${Math.min(from, to)}%`,
                      width: `${Math.abs(to - from)}%`,
                    }}
                  />
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <Pager page={page} noun="products" />
      {pairs.length > 0 && (
        <p class="model-clipping">
          {clipped.length} of {countOf(pairs.length, "pair")} clipped in a 16-bit lane.{" "}
          {nextClipped && (
            <button type="button" onClick={() => onSelect(nextClipped.first)}>
              Show the next
            </button>
          )}
        </p>
      )}
    </div>
  );
}
