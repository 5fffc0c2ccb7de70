import type { ProductPair, Term, Trace } from "zeropoint";
import { Pager, usePage } from "../../components/Pager";
import type { Attempt } from "../../core";
import { linearScale } from "../../drawing/scales";
import { countOf, typeset } from "../../drawing/text";
import "../../styles/matmul.css";

/** A 128-bit register holds eight 16-bit lanes. */
const LANES_PER_REGISTER = 8;

/** The gauge spans twice a lane's range, which holds any sum of two products. */
const toPercent = linearScale({ low: -65536, high: 65536 }, 0, 100);

interface LanesProps {
  /** A trace made with saturation emulated. */
  paired: Attempt<Trace>;
  saturating: boolean;
  /** Leads to an example whose pairs do not fit. */
  overflowLink?: string;
}

/** One output's products in pairs, each pair in its 16-bit lane. */
export function Lanes({ paired, saturating, overflowLink }: LanesProps) {
  const { pairs, terms } = paired.ok ? paired.value : { pairs: [], terms: [] };
  const page = usePage(pairs.length, LANES_PER_REGISTER);
  if (!paired.ok) return <p class="note">{paired.message}</p>;
  if (pairs.length === 0)
    return <p class="note">No products share a 16-bit lane here, so nothing can saturate.</p>;

  const overflowing = pairs.flatMap(({ exact, kept }, lane) => (exact === kept ? [] : [lane]));
  const nextOverflow = overflowing.find((lane) => lane >= page.end) ?? overflowing[0];
  const fate = saturating ? "clipped" : "would clip";

  return (
    <div class="card lanes">
      <p class="lanes-summary">
        {overflowing.length === 0
          ? "Every pair of this output fits its lane."
          : `${overflowing.length} of ${countOf(pairs.length, "pair")} ${fate}.`}{" "}
        {overflowing.length === 0 && overflowLink && (
          <a href={overflowLink}>See some that do not.</a>
        )}
        {nextOverflow !== undefined && pairs.length > page.size && (
          <button type="button" onClick={() => page.show(nextOverflow)}>
            Show the next
          </button>
        )}
      </p>
      <div class="lane-scale" aria-hidden="true">
        <div>
          <span>−32768</span>
          <span>0</span>
          <span>32767</span>
        </div>
      </div>
      <ol aria-label="Lanes">
        {pairs.slice(page.first, page.end).map((pair, offset) => {
          const end = Math.min(pair.first + 2, pairs[page.first + offset + 1]?.first ?? Infinity);
          return (
            <Lane
              key={pair.first}
              pair={pair}
              terms={terms.slice(pair.first, end)}
              saturating={saturating}
            />
          );
        })}
      </ol>
      <Pager page={page} noun="pairs" />
    </div>
  );
}

function Lane({
  pair,
  terms,
  saturating,
}: {
  pair: ProductPair;
  terms: Term[];
  saturating: boolean;
}) {
  const { exact, kept } = pair;
  const integer = (value: number) => typeset(String(value));
  const stretch = (from: number, to: number) => ({
    left: `${toPercent(Math.min(from, to))}%`,
    right: `${100 - toPercent(Math.max(from, to))}%`,
  });
  return (
    <li class={exact !== kept && saturating ? "lane clipped" : "lane"}>
      <span class="lane-terms">
        {terms
          .map(
            ({ input, weight }) =>
              `${integer(input)} × ${weight < 0 ? `(${integer(weight)})` : weight}`,
          )
          .join(" + ")}
      </span>
      <span class="gauge" aria-hidden="true">
        <span class="gauge-lane" />
        <span class="gauge-kept" style={stretch(0, kept)} />
        {exact !== kept && <span class="gauge-excess" style={stretch(kept, exact)} />}
      </span>
      <span class="lane-sum">
        <b class="integer">{integer(saturating ? kept : exact)}</b>{" "}
        {exact !== kept && (
          <small class="error">
            {saturating ? `clipped from ${integer(exact)}` : "too wide for 16 bits"}
          </small>
        )}
      </span>
    </li>
  );
}
