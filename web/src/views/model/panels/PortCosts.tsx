import type { PortCost } from "zeropoint/models";
import { Pager, usePage } from "../../../components/Pager";
import { Name } from "../Name";

const LAYERS_PER_PAGE = 20;

export function PortCosts({ costs }: { costs: PortCost[] }) {
  const page = usePage(costs.length, LAYERS_PER_PAGE);
  if (costs.length === 0) return null;
  return (
    <>
      <table class="model-table model-worst">
        <caption>Codes that differ with such multipliers</caption>
        <thead>
          <tr>
            <th scope="col">layer</th>
            <th scope="col">outputs</th>
            <th scope="col">alone</th>
            <th scope="col">through the chain</th>
          </tr>
        </thead>
        <tbody>
          {costs.slice(page.first, page.end).map((cost) => (
            <tr key={cost.layer}>
              <th scope="row" class="model-wrapping">
                <Name>{cost.layer}</Name>
              </th>
              <td>{cost.outputs}</td>
              <td>{cost.differingAlone ?? "–"}</td>
              <td>{cost.differingInChain}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pager page={page} noun="layers" />
    </>
  );
}
