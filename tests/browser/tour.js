/** A tour of every view with known numbers, in terms that Playwright and Puppeteer both take. */

import { eventually } from "./playground.js";

const CODE = 'output[aria-label="quantized value"]';
const cellsOf = (label) => `table[aria-label="${label}"] td`;

/** At each stop: open `link`, and find `shows` under each selector. */
export const TOUR = [
  { link: "#/formula?x=4&scale=0.5&zero_point=1&dtype=int8", shows: { [CODE]: "9" } },
  { link: "#/formula?x=2.25&scale=0.3", shows: { [CODE]: "8" } },
  { link: "#/formula?x=2.25&scale=0.3&like=onnxruntime", shows: { [CODE]: "7" } },
  {
    link: "#/tensor?data=[-1,0,1,2]&scale=0.1&zero_point=10",
    shows: { [cellsOf("Codes")]: "0 10 20 30" },
  },
  {
    link: "#/tensor?data=[-127,128,0.5]&method=dynamic&like=onnxruntime",
    shows: { [cellsOf("Codes")]: "0 255 127" },
  },
  {
    // Longer than a vector, so that the SIMD body and its tail both clamp.
    link: `#/tensor?data=${Array(18).fill(2 ** 32)}&scale=0.5&zero_point=1`,
    shows: { [cellsOf("Codes")]: /^255( 255)+$/ },
  },
  {
    link: "#/matmul?inputs=codes&a=255,255&b=127,127",
    shows: { [cellsOf("Accumulators")]: "64770" },
  },
  {
    link: "#/matmul?inputs=codes&a=255,255&b=127,127&saturate_pairs=1",
    shows: { [cellsOf("Accumulators")]: "32767" },
  },
  {
    // PyTorch gives this sample's first weights as 67, -58 and -25.
    link: "#/model?sample=mlp&layer=linear1&weight=0,0",
    shows: { '[data-part="layer"] td': /67 -58 -25/ },
  },
  { link: "#/model?sample=convnet&panel=audit", shows: { '[data-part="overflow"]': /116/ } },
  {
    // PyTorch reads 321 of the 500 digits rightly with this bit flipped. The campaign runs in a worker.
    link: "#/faults?flips=3[1,6]:7",
    shows: { '[aria-label="held-out accuracy"]': "64.2%", '[data-part="campaign"]': /to 64\.2%/ },
  },
  {
    link: "#/formats?x=465&format=q4_k",
    shows: { '[aria-label="Value in float8_e5m2"]': "448", ".block-cell p": /has the code 11/ },
  },
  { link: "#/speed?size=small&rounds=1", shows: { ".race-verdict": /results are equal/ } },
  {
    link: "#/lessons?lesson=formula",
    shows: { ".beat": /stored as \[9, 13, 17\]/, [cellsOf("Codes")]: "9 13 17" },
  },
  { link: "#/lessons?lesson=reduce-range&step=4", shows: { ".beat": /code is 190/ } },
  { link: "#/lessons?lesson=audit&step=3", shows: { ".beat": /116 of the 432/ } },
];

function textsUnder(page, selector) {
  return page.$$eval(selector, (elements) =>
    elements.map(({ textContent }) => textContent.trim().replaceAll("−", "-")).join(" "),
  );
}

export async function visit(page, siteAddress, { link, shows }) {
  await page.goto(siteAddress + link);
  for (const [selector, expected] of Object.entries(shows)) {
    await eventually(() => textsUnder(page, selector), expected);
  }
  await eventually(() => textsUnder(page, '[role="alert"]'), "");
}
