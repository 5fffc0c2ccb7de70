/** The three sets of parameters of a layer, each under its owner's name. */

import type { ComponentChildren } from "preact";
import type { Activation } from "zeropoint/models";
import { Value } from "../../../components/Value";
import { describeShape } from "../../../drawing/shape";
import { countOf, typeset } from "../../../drawing/text";
import type { Stored } from "../grid/useStored";

interface ListProps {
  owner: string;
  dtype: string | null;
  shape: readonly number[] | null | undefined;
  scale: ComponentChildren;
  zeroPoint: ComponentChildren;
}

const UNKNOWN = <span class="model-unknown">unknown</span>;

function List({ owner, dtype, shape, scale, zeroPoint }: ListProps) {
  return (
    <div class="model-parameters" role="group" aria-label={`${owner} parameters`}>
      <h3>
        {owner}{" "}
        <span class="note">
          {[dtype, shape && describeShape(shape)].filter(Boolean).join(", ")}
        </span>
      </h3>
      <dl>
        <dt>{owner} scale</dt>
        <dd>{scale}</dd>
        <dt>{owner} zero point</dt>
        <dd>{zeroPoint}</dd>
      </dl>
    </div>
  );
}

/** Most files hold scales as float32; a double keeps all of its digits. */
export function Parameter({ value }: { value: number }) {
  if (Number.isInteger(value)) return <Value value={value} precision="integer" />;
  return <Value value={value} precision={Math.fround(value) === value ? "float32" : "float64"} />;
}

export function ActivationParameters(props: {
  owner: "Input" | "Output";
  record: Activation;
  /** Of the tensor that is drawn, where the layer ran. */
  shape: readonly number[] | undefined;
  /** What the user gave in place of the file's. */
  given: { scale?: number; zeroPoint?: number };
  /** What stands where the layer has no use for a parameter. */
  needless?: string;
}) {
  const { owner, record, shape, given, needless } = props;
  function show(recorded: number | null, own: number | undefined) {
    if (own !== undefined) {
      return (
        <>
          <Parameter value={own} /> <small>yours</small>
        </>
      );
    }
    if (recorded === null) return needless ? <span class="muted">{needless}</span> : UNKNOWN;
    return (
      <>
        <Parameter value={recorded} /> {record.isFixed && <small>fixed</small>}
      </>
    );
  }
  return (
    <List
      owner={owner}
      dtype={record.dtype}
      shape={shape ?? record.shape}
      scale={show(record.scale, given.scale)}
      zeroPoint={show(record.zeroPoint, given.zeroPoint)}
    />
  );
}

/** The ends of a range. Every digit is in the table of channels. */
function rough(value: number): string {
  return typeset(String(Number.isInteger(value) ? value : Number(value.toPrecision(3))));
}

export function StoredParameters({ owner, stored }: { owner: string; stored: Stored }) {
  const { tensor, summary } = stored;
  const group = summary?.blockSize ? "block" : "channel";
  if (tensor.packing) {
    const { scales, block } = tensor.packing;
    const none = scales === 0 && <span class="muted">none</span>;
    return (
      <List
        {...{ owner, dtype: tensor.dtype, shape: tensor.shape }}
        scale={none || (scales === 1 ? "one for all" : `one for each ${describeShape(block)}`)}
        zeroPoint={none || <span class="muted">see the steps</span>}
      />
    );
  }
  function show(range: [number, number] | undefined) {
    if (summary === undefined) return null;
    if (!range) return tensor.dtype.includes("float") ? <span class="muted">none</span> : UNKNOWN;
    const [least, greatest] = range;
    if (least === greatest) return <Parameter value={least} />;
    return (
      <span title={`One for each of ${countOf(tensor.scales, group)}`}>
        {rough(least)} to {rough(greatest)} <small>per {group}</small>
      </span>
    );
  }
  return (
    <List
      owner={owner}
      dtype={tensor.dtype}
      shape={tensor.shape}
      scale={show(summary?.scale)}
      zeroPoint={show(summary?.zeroPoint)}
    />
  );
}
