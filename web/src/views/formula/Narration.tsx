import type { Zeropoint } from "zeropoint";
import { EVENT_TITLES } from "../../components/StepList";
import { useCore } from "../../core";
import { typesetProse } from "../../drawing/text";
import { findStep, type Formula } from "./readFormula";

interface Remark {
  title: string;
  text: string;
  /** Whether something was lost, or could have gone another way. */
  warns: boolean;
}

/** The picture's subtitle: the lit step's sentence, or else what most deserves notice. */
export function Narration(props: { formula: Formula; activeId: string | undefined }) {
  const zp = useCore();
  const { formula, activeId } = props;
  const step = formula.steps.find(({ id }) => id === activeId);
  const { title, text, warns } = step
    ? { title: EVENT_TITLES[step.event] || step.title, text: step.explanation, warns: !!step.event }
    : remarkOn(zp, formula);
  return (
    <p class={warns ? "narration warns" : "narration"}>
      <strong>{title}.</strong> {typesetProse(text)}
    </p>
  );
}

function remarkOn(zp: Zeropoint, { x, steps, restored, fake }: Formula): Remark {
  const warning = (title: string, text: string) => ({ title, text, warns: true });
  // A clamp outweighs a tie before it.
  const eventful = steps.findLast(({ event }) => event !== "");
  if (eventful) {
    const { event, explanation, note } = eventful;
    return warning(EVENT_TITLES[event], event === "near-tie" ? note : explanation);
  }

  const typed = zp.formatNumber(x, "float64");
  const held = zp.formatNumber(x);
  const back = findStep(steps, "dequantize").result.text;
  if (Number(held) !== x) {
    return warning(
      "Precision lost",
      `A float32 cannot hold ${typed}, so x is ${held} to begin with.`,
    );
  }
  if (findStep(steps, "error").result.value === 0) {
    return { title: "Exact", text: `${held} lies on the grid, so nothing is lost.`, warns: false };
  }
  if (x === 0) return warning("Zero is lost", `No code stands for 0, so it comes back as ${back}.`);
  if (restored === 0) {
    return warning("Precision lost", `${held} is under half a step, so it vanishes into zero.`);
  }
  if (Number.isInteger(findStep(steps, "scale").result.value)) {
    return warning(
      "Precision lost",
      `${held} is a whole number of steps, but float32 rounds their product to ${back}.`,
    );
  }
  const fate = fake ? `moves to ${back} and stays a float` : `comes back as ${back}`;
  return warning("Precision lost", `${held} lies between two codes, so it ${fate}.`);
}
