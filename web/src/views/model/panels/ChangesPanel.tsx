import type { Change } from "zeropoint/models";
import { Section } from "../../../components/Essay";
import { Pager, usePage } from "../../../components/Pager";
import { Value } from "../../../components/Value";
import { formatEdits } from "../edits";
import type { ModelForm } from "../fields";
import { Name } from "../Name";
import { SaveButton } from "../SaveButton";
import { useSession } from "../session";
import type { Outcome } from "../worker/OpenModel";

const CHANGES_PER_PAGE = 10;

export function ChangesPanel({ form, outcomes }: { form: ModelForm; outcomes: Outcome[] }) {
  const { edits } = useSession().state;
  const page = usePage(edits.length, CHANGES_PER_PAGE);
  const undo = (position: number) => form.set({ edits: formatEdits(edits.toSpliced(position, 1)) });

  return (
    <Section
      title="What you changed"
      part="changes"
      intro="The download is your file in its own format, with these integers changed and nothing else, so its framework loads it as before. The original is never touched."
    >
      {edits.length === 0 ? (
        <p class="model-vacancy">
          Nothing yet. Pick a weight in a layer, then set its code or flip a bit.
        </p>
      ) : (
        <>
          <ol class="model-changes" aria-label="Changes">
            {edits.slice(page.first, page.end).map(({ tensor, index }, row) => {
              const position = page.first + row;
              const outcome = outcomes.length === edits.length ? outcomes[position] : undefined;
              const place = `[${index.join(", ")}]`;
              return (
                <li key={position}>
                  <strong>
                    <Name>{tensor}</Name> {place}
                  </strong>
                  {outcome &&
                    ("change" in outcome ? (
                      <Difference change={outcome.change} />
                    ) : (
                      <p class="problem">{outcome.problem}</p>
                    ))}
                  <button
                    type="button"
                    aria-label={`Undo ${tensor} ${place}`}
                    onClick={() => undo(position)}
                  >
                    Undo
                  </button>
                </li>
              );
            })}
          </ol>
          <Pager page={page} noun="changes" />
          <div class="model-buttons">
            <SaveButton />
            <button type="button" onClick={() => form.set({ edits: "" })}>
              Undo all
            </button>
          </div>
        </>
      )}
    </Section>
  );
}

function Difference({ change }: { change: Change }) {
  const { oldCode, newCode, oldValue, newValue, sharedWith } = change;
  return (
    <p>
      Code <Value value={oldCode} precision="integer" kind="integer" /> to{" "}
      <Value value={newCode} precision="integer" kind="integer" />, value{" "}
      <Value value={oldValue} kind="real" /> to <Value value={newValue} kind="real" />.
      {sharedWith.length > 0 && (
        <span class="note">
          {" "}
          The same bytes hold <Name>{sharedWith.join(", ")}</Name>, which changed too.
        </span>
      )}
    </p>
  );
}
