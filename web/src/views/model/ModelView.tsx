import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Navigation } from "../../address/useAddress";
import { Opening } from "../../components/Essay";
import { messageOf } from "../../core";
import { type Patch, useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { useWorker } from "../../work/useWorker";
import { type Edit, readEdits, underOwnNames } from "./edits";
import { type ModelField, type ModelForm, modelSpec, PACKING_FIELDS } from "./fields";
import { FileBar } from "./FileBar";
import { Name } from "./Name";
import { PackingFields } from "./PackingFields";
import { Panels } from "./Panels";
import { Problem } from "./Problem";
import { type Connection, SessionContext, useAnswerFrom } from "./session";
import { holdFiles, identityOf, readSource } from "./source";
import { DroppedEdits, WaitingEdits } from "./StrandedEdits";
import { useFileDrop } from "./useFileDrop";
import type { ModelWorker } from "./worker/model.worker";
import { WorkStatus } from "./WorkStatus";
import "./model.css";
import "./tables.css";

const NO_EDITS: readonly Edit[] = [];

const spawn = () =>
  new Worker(new URL("./worker/model.worker.ts", import.meta.url), { type: "module" });

export function ModelView(navigation: Navigation) {
  const form = useForm(modelSpec, navigation);
  const work = useWorker<ModelWorker>(spawn);
  const [openings, setOpenings] = useState(0);
  const source = useReading(form, readSource, [openings]);
  const dataFiles = useRef<readonly string[]>([]);
  const edits = useReading(form, readEdits);
  const [opening, setOpening] = useState<string>();
  const [refused, setRefused] = useState<{ name: string; problem: string; beside: unknown }>();
  const [dropped, setDropped] = useState<{ by: string; fields: Patch<ModelField> }>();
  const [resumptions, setResumptions] = useState(0);
  const [packedKey, setPackedKey] = useState<string | null>(null);
  const latestForm = useRef(form);
  latestForm.current = form;

  /** The link moves on only once the file has opened, so a bad one costs nothing. */
  async function openFiles(files: File[]) {
    const { content, externalData } = source.value ?? {};
    const isItsData = ({ name }: File) =>
      dataFiles.current.some((path) => path.split("/").at(-1) === name);
    const all =
      content instanceof File && files.every(isItsData)
        ? [content, ...Object.values(externalData ?? {}), ...files]
        : files;
    setRefused(undefined);
    try {
      const candidate = holdFiles(all);
      if (!candidate) return;
      setOpening(candidate.name);
      const state = { source: candidate, edits: NO_EDITS };
      const model = await work.run((worker, report) => worker.open(state, report));
      if (!model) return;
      dataFiles.current = model.externalFiles;
      const { values } = latestForm.current;
      // The link keeps what was done to this very file, and a lesson its panel.
      if (values.file !== candidate.key) {
        const fields = { ...values, sample: "", file: candidate.key };
        setDropped(values.edits ? { by: candidate.key, fields } : undefined);
        latestForm.current.set({
          file: candidate.key,
          panel: values.panel === "audit" ? "audit" : "layer",
        });
      }
      setOpenings((count) => count + 1);
    } catch (error) {
      const name = files.map((file) => file.name).join(", ");
      setRefused({ name, problem: messageOf(error), beside: source.value });
    } finally {
      setOpening(undefined);
    }
  }
  const hovering = useFileDrop((files) => void openFiles(files));
  const shown = source.stale ? undefined : source.value;
  const linkedEdits = (!edits.stale && edits.value) || NO_EDITS;

  return (
    <article class={hovering ? "model-view hovering" : "model-view"}>
      <Opening form={form} title="Inside a quantized model">
        A model file stores each weight as an <b class="integer">integer</b>, beside the scales that
        make it a <b class="real">real number</b> again. Pick a layer, follow one output down to a
        single product, and change a bit to see the <b class="error">error</b> spread.
      </Opening>

      <WorkStatus work={work} opening={opening} onResume={() => setResumptions(resumptions + 1)} />
      <FileBar source={shown} onFiles={(files) => void openFiles(files)} />
      <div class="model-messages">
        {refused && refused.beside === source.value && (
          <Problem>
            <Name>{refused.name}</Name> did not open: {refused.problem}
          </Problem>
        )}
        {(["file", "sample", "edits"] as const).map((name) => (
          <Problem key={name}>{form.feedback[name]?.problem}</Problem>
        ))}
        {source.stale && <WaitingEdits edits={linkedEdits} />}
        {dropped?.by === form.values.file && form.isDefault("edits") && (
          <DroppedEdits
            onRestore={() => {
              form.set(dropped.fields);
              setDropped(undefined);
            }}
          />
        )}
      </div>

      {(packedKey === source.value?.key ||
        PACKING_FIELDS.some((name) => !form.isDefault(name))) && <PackingFields form={form} />}
      {shown && (
        <OpenedModel
          key={identityOf(shown)}
          onPacked={() => setPackedKey(shown.key)}
          form={form}
          navigation={navigation}
          connection={{
            work,
            resumptions,
            state: { source: shown, edits: linkedEdits },
          }}
        />
      )}
    </article>
  );
}

function OpenedModel(props: {
  form: ModelForm;
  navigation: Navigation;
  connection: Connection;
  /** Says that the file has packings which leave something open. */
  onPacked(): void;
}) {
  const { form, navigation, connection, onPacked } = props;
  const { value: model, problem } = useAnswerFrom(
    connection,
    (worker, state, report) => worker.open(state, report),
    [],
  );
  const tensors = useMemo(
    () => new Map(model?.tensors.map((tensor) => [tensor.name, tensor])),
    [model],
  );

  useEffect(() => {
    if (model?.format !== "gguf" && model?.tensors.some(({ packing }) => packing)) onPacked();
  }, [model]);
  const { source, edits: linked } = connection.state;
  const edits = useMemo(() => (model ? underOwnNames(linked, model) : linked), [linked, model]);

  if (!model) {
    return problem ? (
      <div class="model-messages">
        <Problem>
          <Name>{source.name}</Name> did not open: {problem}
        </Problem>
        <WaitingEdits edits={linked} />
      </div>
    ) : null;
  }
  const tensorNamed = (name: string | null) => (name === null ? undefined : tensors.get(name));
  return (
    <SessionContext.Provider
      value={{ ...connection, state: { source, edits }, model, tensorNamed }}
    >
      <Panels form={form} navigation={navigation} />
    </SessionContext.Provider>
  );
}
