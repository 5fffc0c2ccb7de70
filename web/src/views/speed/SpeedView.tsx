import "./race.css";
import "./lanes.css";
import type { Navigation } from "../../address/useAddress";
import { Opening, Results, Section } from "../../components/Essay";
import { useCore } from "../../core";
import type { FieldReader } from "../../form/FieldReader";
import { SelectField, TextField } from "../../form/Fields";
import { useForm } from "../../form/useForm";
import { useReading } from "../../form/useReading";
import { Progress } from "../../work/Progress";
import { usePlannedWork } from "../../work/usePlannedWork";
import { type SpeedField, speedSpec } from "./fields";
import { Lanes } from "./Lanes";
import { RaceChart, RaceTable, Verdict } from "./RaceResults";
import type { Race } from "./race";
import type { RacePlan } from "./raceWorker";
import { SIDES, type Size } from "./workloads";

const SIZES = Object.keys(SIDES) as Size[];
const SIZE_OPTIONS = SIZES.map((size) => ({
  value: size,
  title: `${SIDES[size]} × ${SIDES[size]}`,
}));
const MOST_ROUNDS = 99;

const spawn = () => new Worker(new URL("./raceWorker.ts", import.meta.url), { type: "module" });

function readPlan(reader: FieldReader<SpeedField>): RacePlan {
  const size = reader.choice("size", SIZES);
  const rounds = reader.number("rounds");
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > MOST_ROUNDS) {
    reader.refuse("rounds", `This takes a whole number from 1 to ${MOST_ROUNDS}.`);
  }
  return { size, rounds };
}

export function SpeedView(navigation: Navigation) {
  const zp = useCore();
  const form = useForm(speedSpec, navigation);
  const plan = useReading(form, readPlan);
  const { work, outcome, interruption, start, onCancel } = usePlannedWork<RacePlan, Race[]>(
    "The race",
    spawn,
    plan.value,
  );
  const running = work.progress !== undefined;
  const current = !plan.stale && !running && outcome?.plan === plan.value ? outcome : undefined;

  return (
    <>
      <Opening form={form} title="How much faster is SIMD?">
        A processor can work on one number at a time, or on a whole row of them side by side. This
        page times both ways in your browser, now, and checks that the answers agree to the bit.
      </Opening>

      <div class="stage" data-part="race">
        <div class="card race-card">
          {outcome ? (
            <Results stale={!current}>
              <RaceChart races={outcome.result} />
            </Results>
          ) : (
            <p class="muted">{running ? "Timing the kernels…" : "The chart will be here."}</p>
          )}
        </div>
        <div class="race-side">
          <div class="race-controls">
            <SelectField form={form} name="size" label="Matrix" options={SIZE_OPTIONS} />
            <TextField form={form} name="rounds" label="Rounds" />
            <button type="button" class="primary" disabled={plan.stale} onClick={start}>
              Run again
            </button>
          </div>
          <div class="race-status">
            <Progress label="Timing" work={work} onCancel={onCancel} />
            {interruption && <p role="status">{interruption}</p>}
            {current && !interruption && <Verdict races={current.result} />}
          </div>
          {outcome && (
            <Results stale={!current}>
              <RaceTable races={outcome.result} />
            </Results>
          )}
          <p class="note">
            <b>Scalar</b> is the library’s plain reference code, which the compiler is told not to
            vectorize. It is not tuned, so a gain can exceed the number of lanes. Each time is one
            call, with its copies into WebAssembly and out.
          </p>
          <p class="note">
            {zp.kernels.includes("relaxed-simd") ? (
              <>
                <b>Relaxed SIMD</b> multiplies bytes without widening them first. It quantizes and
                dequantizes with SIMD128’s code, so a gap there is noise.
              </>
            ) : (
              <>
                <b>Relaxed SIMD</b> is left out: this browser lacks it, or its byte product on this
                processor is not the one that the kernel needs.
              </>
            )}
          </p>
        </div>
      </div>

      <Section
        title="Why lanes are faster"
        part="lanes"
        intro="SIMD stands for single instruction, multiple data. A wide register is cut into lanes, and one instruction does the same thing in all of them, in about the time that it takes for one. Drag the slider to let both ways work."
      >
        <Lanes />
      </Section>
    </>
  );
}
