import { Section } from "../../components/Essay";
import { CopyCode } from "../../copy/CopyCode";
import { FakeQuantization, FloatZeroPoint } from "./Floats";
import { Frameworks } from "./Frameworks";
import type { Formula } from "./readFormula";
import { Slips } from "./Slips";
import { Staircases } from "./Staircases";

/** The sections below the first screen, each worked on the same numbers. */
export function Figures(props: { formula: Formula; onChooseRule(like: string): void }) {
  const { formula } = props;
  const { x, options, fake } = formula;
  return (
    <>
      <Section
        title="Every input at once"
        part="staircase"
        intro="Plot the code for every real number and you get a staircase. Each tread is one scale wide, so inside the range the error stays within half a step. Past either end the stairs stop, and the error grows without limit."
      >
        <Staircases formula={formula} />
      </Section>
      <Section
        title="The wrong formulas"
        part="slips"
        intro="Is it x·s + z, or x/s − z? These are the usual slips, each run on your numbers. Some give the right code by luck, which is how they survive a test."
      >
        <Slips formula={formula} />
      </Section>
      <Section
        title="Only pretending"
        part="fake"
        intro="Fake quantization goes to the grid and straight back, so the number stays a float. Training uses it to let a network feel the error that integers will bring."
      >
        <FakeQuantization formula={formula} />
      </Section>
      <Section
        title="Must z be whole?"
        part="float-zero-point"
        intro="PyTorch also has float zero points, which are added before rounding. The grid can then start anywhere, but zero falls between two codes, and padding and ReLU are full of zeros."
      >
        <FloatZeroPoint formula={formula} />
      </Section>
      <Section
        title="One formula, several answers"
        part="frameworks"
        intro="Some frameworks divide by the scale, and some multiply by its reciprocal. Some send a tie to the even integer, and some away from zero. Near a tie, that changes the code."
      >
        <Frameworks formula={formula} onChoose={props.onChooseRule} />
      </Section>
      <Section
        title="Take it with you"
        part="code"
        intro="This example as a program that gives the same numbers."
      >
        <CopyCode example={{ kind: "value", x, options, fake }} />
      </Section>
    </>
  );
}
