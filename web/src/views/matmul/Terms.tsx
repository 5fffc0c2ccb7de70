import { useEffect } from "preact/hooks";
import type { Term } from "zeropoint";
import { Pager, usePage } from "../../components/Pager";
import { linearScale } from "../../drawing/scales";
import { typeset } from "../../drawing/text";
import "../../styles/matmul.css";

const TERMS_PER_PAGE = 10;

interface TermsProps {
  label: string;
  terms: readonly Term[];
  /** The position of a marked term. */
  selected?: number;
  onSelect?(position: number): void;
}

/** Each product of stored codes, and the running sum as a waterfall. */
export function Terms({ label, terms, selected, onSelect }: TermsProps) {
  const page = usePage(terms.length, TERMS_PER_PAGE);
  useEffect(() => {
    if (selected !== undefined) page.show(selected);
  }, [selected]);
  const extent = terms.reduce(
    ({ low, high }, { runningSum }) => ({
      low: Math.min(low, runningSum),
      high: Math.max(high, runningSum),
    }),
    { low: 0, high: 0 },
  );
  const toPercent = linearScale(extent, 0, 100);
  const integer = (value: number) => typeset(String(value));

  return (
    <div class="terms">
      <table>
        <caption class="eyebrow">{label}</caption>
        <thead>
          <tr>
            <th scope="col">
              <var>k</var>
            </th>
            <th scope="col">input</th>
            <th scope="col">weight</th>
            <th scope="col">product</th>
            <th scope="col">running sum</th>
            <td class="waterfall" />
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
                class={position === selected ? "selected" : undefined}
                onClick={onSelect && (() => onSelect(position))}
              >
                <th scope="row">
                  {onSelect ? (
                    <button
                      type="button"
                      aria-label={`Product ${position}`}
                      aria-pressed={position === selected}
                    >
                      {position}
                    </button>
                  ) : (
                    position
                  )}
                </th>
                <td>{integer(input)}</td>
                <td>{integer(weight)}</td>
                <td>{integer(product)}</td>
                <td class="integer">{integer(runningSum)}</td>
                <td class="waterfall">
                  <span
                    class={product < 0 ? "falling" : "rising"}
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
    </div>
  );
}
