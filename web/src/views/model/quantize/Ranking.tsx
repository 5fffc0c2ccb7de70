import type { LayerScore } from "zeropoint/models";
import { Pager, usePage } from "../../../components/Pager";
import { decibels } from "../../../drawing/text";
import { Name } from "../Name";
import "./ranking.css";

const LAYERS_PER_PAGE = 25;

interface RankingProps {
  layers: LayerScore[];
  skip: readonly string[];
  onToggle(layer: string): void;
}

/** The layers, worst first. A bar is the size of the error, so it is longest at the lowest SQNR. */
export function Ranking({ layers, skip, onToggle }: RankingProps) {
  const ranked = layers.toSorted((a, b) => (a.rank ?? layers.length) - (b.rank ?? layers.length));
  const page = usePage(ranked.length, LAYERS_PER_PAGE);
  const columns = (["aloneSqnrDb", "sqnrDb"] as const).map((key) => ({
    key,
    least: Math.min(...layers.map((layer) => layer[key] ?? Infinity)),
  }));
  return (
    <>
      <table class="model-table model-ranking" aria-label="Layers by error">
        <caption class="note">A longer bar is a larger error, and a lower SQNR.</caption>
        <thead>
          <tr>
            <th scope="col">layer</th>
            <th scope="col">at the outputs, with it alone quantized</th>
            <th scope="col">at its own output, with all before it</th>
            <th scope="col">keep in floats</th>
          </tr>
        </thead>
        <tbody>
          {ranked.slice(page.first, page.end).map((layer) => (
            <tr key={layer.name}>
              <th scope="row" class="model-wrapping">
                <Name>{layer.name}</Name>
              </th>
              {columns.map(({ key, least }) => (
                <td key={key}>
                  {decibels(layer[key])}
                  <span
                    style={{
                      width: `${100 * 10 ** ((least - (layer[key] ?? Infinity)) / 20) || 0}%`,
                    }}
                  />
                </td>
              ))}
              <td>
                <input
                  type="checkbox"
                  aria-label={`Keep ${layer.name} in floats`}
                  checked={skip.includes(layer.name)}
                  onChange={() => onToggle(layer.name)}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager page={page} noun="layers" />
    </>
  );
}
