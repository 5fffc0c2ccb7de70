import type { Audit, Range, Verdict } from "zeropoint/models";
import { Section } from "../../../components/Essay";
import { Icon } from "../../../components/Icon";
import { typeset } from "../../../drawing/text";

import { Notes } from "../Notes";
import { Problem } from "../Problem";
import { useAnswer, useSession } from "../session";
import type { ChooseLayer } from "../useLayerChoice";
import { LayerFindings } from "./LayerFindings";
import "./audit.css";

const SAFETY: Record<Verdict["safety"], { title: string; icon: string }> = {
  safe: { title: "Safe", icon: "m3 8.5 3.5 3.5L13 4.5" },
  unknown: { title: "Unknown", icon: "M5.5 6a2.5 2.5 0 1 1 2.5 2.5V10M8 12.5v.5" },
  calibrated: { title: "Safe in range", icon: "M5 3H3v10h2M11 3h2v10h-2M6.5 8h3" },
  unsafe: { title: "Unsafe", icon: "m4 4 8 8m0-8-8 8" },
};

const REDUCE_RANGE: Record<Audit["reduceRange"], string> = {
  no: "no, proved",
  likely: "likely",
  unlikely: "unlikely",
  unknown: "unknown",
};

/** Engines that get the same verdict for the same reason share a line. */
function merged(verdicts: readonly Verdict[]): Verdict[] {
  const lines = new Map<string, Verdict>();
  for (const verdict of verdicts) {
    const key = verdict.safety + verdict.reason;
    const where = [lines.get(key)?.where, verdict.where].filter(Boolean).join("; ");
    lines.set(key, { ...verdict, where });
  }
  return [...lines.values()];
}

/** What the model was made for, and where it is safe to run. */
export function AuditPanel({ chooseLayer }: { chooseLayer: ChooseLayer }) {
  const { edits } = useSession().state;
  const { value: audit, problem } = useAnswer(
    (worker, state, report) => worker.audit(state, report),
    [edits],
  );
  if (problem) return <Problem>{problem}</Problem>;
  if (!audit) return <p class="model-vacancy">The audit reads every weight.</p>;

  return (
    <div data-part="audit">
      <section class="card" aria-label="Verdict" data-part="verdicts">
        <h2>Where is it safe to run?</h2>
        <p class="model-summary">
          {audit.summary.split(/(?<=\. )(?=Safe|Not safe)/).map((sentence) => (
            <span key={sentence}>{sentence}</span>
          ))}
        </p>
        {audit.verdicts.length > 0 && (
          <ul class="model-engines">
            {merged(audit.verdicts).map(({ where, safety, reason }) => (
              <li key={where}>
                <span class={`model-badge ${safety}`}>
                  <Icon path={SAFETY[safety].icon} />
                  {SAFETY[safety].title}
                </span>
                <p>
                  <strong>{where}.</strong> <span class="muted">{reason}</span>
                </p>
              </li>
            ))}
          </ul>
        )}
      </section>
      <Section
        title="What was it made for?"
        part="evidence"
        intro={
          <>
            A file seldom records its engine, or whether <code>reduce_range</code> was on, but it
            leaves traces. A proof allows no other explanation. A hint does.
          </>
        }
      >
        <Origin audit={audit} />
      </Section>
      {audit.layers.length > 0 && (
        <Section
          title="What can overflow?"
          part="overflow"
          intro="Without VNNI, x86 adds two neighbouring products in 16 bits. A pair of weights is unsafe if their sum is over 128 in size: a large enough input then clips. A narrow channel uses under an eighth of its codes."
        >
          <LayerFindings
            layers={audit.layers}
            onSelect={(layer) => chooseLayer(layer, { panel: "layer" })}
          />
        </Section>
      )}
      {audit.layers.length > 0 && (
        <Section
          title="Would TensorRT take it?"
          part="tensorrt"
          intro="This is read from NVIDIA’s documentation, and was never run there."
        >
          <Notes notes={audit.tensorrtObstacles} label="What TensorRT would refuse" />
          {audit.tensorrtObstacles.length === 0 && <p>It takes such codes and zero points.</p>}
        </Section>
      )}
    </div>
  );
}

function Origin({ audit }: { audit: Audit }) {
  const range = (codes: Range | null) =>
    codes ? `${typeset(String(codes.min))}, ${typeset(String(codes.max))}` : "unknown";
  const facts = {
    "Engine, likeliest first": audit.engines.join(", ") || "unknown",
    reduce_range: REDUCE_RANGE[audit.reduceRange],
    "Activations’ quant_min, quant_max": range(audit.activationRange),
    "Weights’ quant_min, quant_max": range(audit.weightRange),
  };
  return (
    <>
      <dl class="model-facts">
        {Object.entries(facts).map(([name, text]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
      {audit.evidence.length > 0 && (
        <ul class="model-evidence" aria-label="Evidence">
          {audit.evidence.map(({ isProof, text }, position) => (
            <li key={position}>
              <span class={isProof ? "model-badge proof" : "model-badge hint"}>
                {isProof ? "Proof" : "Hint"}
              </span>
              <p>{text}</p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
