import { useMemo } from "preact/hooks";
import type { Formats, NumberFormat } from "zeropoint/formats";
import { Results } from "../../components/Essay";
import { StepList } from "../../components/StepList";
import { Value } from "../../components/Value";
import { useCore } from "../../core";
import { useDrawing } from "../../drawing/hooks";
import { linearScale } from "../../drawing/scales";
import { abbreviate } from "../../drawing/text";
import type { FieldReader } from "../../form/FieldReader";
import { TextField } from "../../form/Fields";
import { useReading } from "../../form/useReading";
import { CodeBits } from "./CodeBits";
import type { FormatsField, FormatsForm } from "./fields";
import { RuleField } from "./RuleField";

const STRIP_HEIGHT = 30;

function readNumber(read: FieldReader<FormatsField>, formats: Formats) {
  const x = Math.fround(read.number("x"));
  const floats = formats.numberFormats.filter(({ blockSize, rules }) => !blockSize && rules[0]);
  const chosen = read.choice(
    "float",
    floats.map(({ name }) => name),
  );
  const castTo = (format: string, like: string) => {
    const encoded = formats.encode([x], { format, like });
    return { encoded, ...formats.explainDecode(encoded, 0) };
  };
  const like = read.text("cast");
  const steps = read.blame("cast", () => formats.explainEncode([x], 0, { format: chosen, like }));
  const format = formats.numberFormat(chosen);
  const { value } = castTo(chosen, like);
  return {
    ...{ x, format, steps },
    casts: floats.map((each) => ({
      format: each,
      ...castTo(each.name, each.name === chosen ? like : ""),
    })),
    dissenters: format.rules
      .map((rule) => ({ rule, value: castTo(chosen, rule.name).value }))
      .filter((other) => !Object.is(other.value, value)),
  };
}

/** One number on the grid of each small float, and its steps in the chosen one. */
export function OneNumber({ form, formats }: { form: FormatsForm; formats: Formats }) {
  const zp = useCore();
  const { value: number, stale } = useReading(form, (read) => readNumber(read, formats));
  // Here the sign of a zero is a bit that can be clicked.
  const textOf = (value: number) => (Object.is(value, -0) ? "-0" : zp.formatNumber(value));
  const choose = (float: string) => (float === form.values.float ? {} : { float });

  return (
    <div class="stage" data-part="number">
      <div class="card">
        <div class="fields">
          <TextField form={form} name="x" label="Real number" />
        </div>
        {form.feedback.float?.problem && <p class="problem">{form.feedback.float.problem}</p>}
        {number && (
          <Results stale={stale && !form.feedback.float?.problem}>
            <ul class="float-rows" aria-label="Small floats">
              {number.casts.map(({ format, encoded, code, value }) => (
                <li
                  key={format.name}
                  aria-current={format.name === number.format.name || undefined}
                >
                  <button
                    type="button"
                    class="float-name"
                    title={format.title}
                    onClick={() => form.set(choose(format.name))}
                  >
                    {format.name}
                  </button>
                  <CodeBits
                    format={format}
                    code={code}
                    onFlip={(bit) => {
                      const flipped = { ...encoded, packed: encoded.packed.slice() };
                      formats.flipBit(flipped, 0, bit);
                      form.set({
                        x: textOf(formats.explainDecode(flipped, 0).value),
                        ...choose(format.name),
                      });
                    }}
                  />
                  <output aria-label={`Value in ${format.name}`}>
                    <Value
                      value={value}
                      text={textOf(value)}
                      kind={Number.isFinite(value) ? "real" : "error"}
                    />
                  </output>
                  <Strip formats={formats} format={format} x={number.x} value={value} />
                </li>
              ))}
            </ul>
            <p class="note">
              The marks are each format’s values from 0 to {abbreviate(zp, reachOf(number.x))}. The
              bits are a sign, <b class="real">an exponent</b> and <b class="integer">a mantissa</b>
              .
            </p>
          </Results>
        )}
      </div>
      <div class="controls">
        <RuleField form={form} name="cast" format={number?.format} />
        {number && (
          <Results stale={stale}>
            <StepList label={`Steps of the cast to ${number.format.name}`} steps={number.steps} />
            {number.dissenters.map(({ rule, value }) => (
              <p key={rule.name} class="note">
                <strong>{rule.title}</strong> gives <Value value={value} kind="real" />.
              </p>
            ))}
          </Results>
        )}
      </div>
    </div>
  );
}

/** The end of the strips: the power of two beyond x, so that they hold still while it moves. */
function reachOf(x: number): number {
  const size = Math.min(Math.abs(x), 2 ** 126) || 0.5;
  return (x < 0 ? -1 : 1) * 2 ** (Math.floor(Math.log2(size * 1.2)) + 1);
}

function Strip(props: { formats: Formats; format: NumberFormat; x: number; value: number }) {
  const { formats, format, x, value } = props;
  const { ref, width, frame } = useDrawing();
  const levels = useMemo(() => formats.levelsOf(format.name), [format.name]);
  const reach = Math.abs(reachOf(x));
  const [from, to] = x < 0 ? [width - 5, 5] : [5, width - 5];
  const place = linearScale({ low: 0, high: reach }, from, to);
  const marks = useMemo(() => {
    const pixels = new Set<number>();
    for (const level of levels) {
      if (level >= 0 && level <= reach) pixels.add(Math.round(place(level) * 2) / 2);
    }
    return [...pixels].map((pixel) => `M${pixel} 9v12`).join("");
  }, [levels, reach, from, to]);
  const [real, stored] = [x, value].map((each) => place(Math.abs(each)));
  const isShown = (each: number) => Math.abs(each) <= reach;

  return (
    <div ref={ref} class="float-strip chart" aria-hidden="true">
      <svg {...frame(STRIP_HEIGHT)}>
        <path class="levels" d={marks} />
        {isShown(x) && isShown(value) && <path class="gap" d={`M${real} 15H${stored}`} />}
        {isShown(x) && <path class="marker" d={`M${real} 9l-4 -8h8z`} />}
        {isShown(value) && <circle cx={stored} cy={15} r={4} />}
      </svg>
    </div>
  );
}
