import { countOf } from "../../../drawing/text";
import { Terms } from "../../matmul/Terms";
import type { Traced } from "../worker/runs";

interface ProductsProps {
  label: string;
  traced: Traced;
  /** A position among the terms, or -1. */
  selected: number;
  onSelect(position: number): void;
}

/** Each product of one output, which leads to the weight that it was made with. */
export function Products({ label, traced: { terms, pairs }, selected, onSelect }: ProductsProps) {
  const clipped = pairs.filter(({ exact, kept }) => exact !== kept);
  const next = clipped.find(({ first }) => first > selected) ?? clipped[0];
  return (
    <div class="model-products" data-part="products">
      <Terms {...{ label, terms, onSelect }} selected={selected >= 0 ? selected : undefined} />
      <p class="note">Pick a product to reach its weight.</p>
      {pairs.length > 0 && (
        <p class="model-clipping">
          {clipped.length} of {countOf(pairs.length, "pair")} clipped in a 16-bit lane.{" "}
          {next && (
            <button type="button" onClick={() => onSelect(next.first)}>
              Show the next
            </button>
          )}
        </p>
      )}
    </div>
  );
}
