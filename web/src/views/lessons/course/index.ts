import type { Chapter } from "../script";
import { audit } from "./audit";
import { blocks } from "./blocks";
import { calibration } from "./calibration";
import { channels } from "./channels";
import { edit } from "./edit";
import { fake } from "./fake";
import { faults } from "./faults";
import { formula } from "./formula";
import { frameworks } from "./frameworks";
import { grid } from "./grid";
import { kBlock } from "./kBlock";
import { matmul } from "./matmul";
import { outlier } from "./outlier";
import { reduceRange } from "./reduceRange";
import { rescale } from "./rescale";
import { smallFloats } from "./smallFloats";
import { weights } from "./weights";
import { wholeModel } from "./wholeModel";
import { zero } from "./zero";
import { zeroPoint } from "./zeroPoint";

export const chapters: readonly Chapter[] = [
  {
    title: "One number",
    summary: "About ten minutes, and you can explain a zero point. All it takes is arithmetic.",
    lessons: [grid, zeroPoint, formula, zero],
  },
  {
    title: "A whole tensor",
    summary: "Many numbers share one ruler, so where it lies is a compromise.",
    lessons: [calibration, outlier, channels, fake],
  },
  {
    title: "A layer in integers",
    summary: "Computing on the codes themselves, down to the last bit.",
    lessons: [matmul, rescale, reduceRange, frameworks],
  },
  {
    title: "Real models",
    summary: "Whole networks, and the files that they come in.",
    lessons: [weights, edit, faults, audit, wholeModel],
  },
  {
    title: "Fewer bits",
    summary: "The small floats and the blocks that language models are stored in.",
    lessons: [smallFloats, blocks, kBlock],
  },
];

/** In the order of the course. */
export const lessons = chapters.flatMap((chapter) => chapter.lessons);
