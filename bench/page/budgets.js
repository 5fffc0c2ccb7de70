// Measures build/site against the page's budgets in Chromium, and prints a Markdown table.
// The exit status is 1 if a budget is missed.

import { cpus } from "node:os";
import { launchChromium } from "../../tests/browser/chromium.js";
import { FIRST_VIEW_BUDGET, totalBytes, weighFirstView } from "../../tests/browser/firstView.js";
import { serveSite } from "../../tests/browser/site.js";
import { timeDrag } from "./drag.js";
import { timeLargeTensor } from "./largeTensor.js";
import { INTERACTIONS, trackWasmMemory, watchMemory } from "./memory.js";

const FRAME_MS = 16;
const LARGE_TENSOR_MS = 200;

const kilobytes = (bytes) => `${Math.round(bytes / 1000).toLocaleString("en")} KB`;
const milliseconds = (time) => `${time.toFixed(1)} ms`;
const percentile = (times, share) =>
  times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1];

async function size(open) {
  const files = await weighFirstView(await open("#/formula"));
  const bytes = totalBytes(files);
  const share = (ending) =>
    kilobytes(totalBytes(files.filter(({ name }) => name.endsWith(ending))));
  return [
    {
      what: "The first view, gzipped",
      budget: kilobytes(FIRST_VIEW_BUDGET),
      measured: `${kilobytes(bytes)}: wasm ${share(".wasm")}, fonts ${share(".woff2")}, scripts ${share(".js")}`,
      met: bytes <= FIRST_VIEW_BUDGET,
    },
  ];
}

async function drag(open) {
  const rows = [];
  for (const [name, handle] of Object.entries({ x: ".knob", s: ".grip", z: ".tag" })) {
    const times = await timeDrag(await open("#/formula"), `.number-lines ${handle}`);
    const [median, slow] = [percentile(times, 0.5), percentile(times, 0.95)];
    rows.push({
      what: `A frame of dragging ${name}`,
      budget: `${FRAME_MS} ms`,
      measured: `median ${milliseconds(median)}, 95th percentile ${milliseconds(slow)}`,
      met: slow <= FRAME_MS,
    });
  }
  return rows;
}

async function tensor(open) {
  const times = await timeLargeTensor(await open("#/tensor"));
  const median = percentile(times, 0.5);
  return [
    {
      what: "A 1024 × 1024 tensor, from drop to drawing",
      budget: `${LARGE_TENSOR_MS} ms`,
      measured: `median ${milliseconds(median)}, the first ${milliseconds(times[0])}`,
      met: median <= LARGE_TENSOR_MS,
    },
  ];
}

async function memory(open) {
  const samples = await watchMemory(await open("#/formula", trackWasmMemory));
  const flat = (what, key, allowedGrowth, format = String) => {
    const series = samples.map((sample) => sample[key]);
    return {
      what: `${what} over ${INTERACTIONS.toLocaleString("en")} interactions`,
      budget: allowedGrowth > 0 ? `+${100 * allowedGrowth}%` : "no growth",
      measured: series.map((value) => format(value)).join(" → "),
      met: series.at(-1) <= series[0] * (1 + allowedGrowth),
    };
  };
  return [
    // The heap also holds compiled code, which grows for as long as the engine optimizes.
    flat("JavaScript heap", "heap", 0.1, kilobytes),
    flat("Wasm memory in use", "wasm", 0.05, kilobytes),
    flat("DOM nodes", "nodes", 0),
    flat("Event listeners", "listeners", 0),
  ];
}

const MEASURES = { size, drag, tensor, memory };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
if (!wanted.every((name) => Object.hasOwn(MEASURES, name))) {
  console.error(`usage: node bench/page/budgets.js [${Object.keys(MEASURES).join("] [")}]`);
  process.exit(2);
}

const site = await serveSite();
const browser = await launchChromium();
let page;

async function open(link, beforeLoad) {
  await page?.close();
  page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  if (beforeLoad) await page.addInitScript(beforeLoad);
  await page.goto(site.address + link);
  await page.locator("h1").waitFor();
  return page;
}

try {
  console.log(`Chromium ${browser.version()}, without a GPU, on ${cpus()[0].model}\n`);
  console.log("| What | Budget | Measured | Met |\n| --- | --- | --- | --- |");
  for (const name of wanted) {
    for (const { what, budget, measured, met } of await MEASURES[name](open)) {
      console.log(`| ${what} | ${budget} | ${measured} | ${met ? "yes" : "no"} |`);
      if (!met) process.exitCode = 1;
    }
  }
} finally {
  await browser.close();
  site.close();
}
