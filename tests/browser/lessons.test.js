import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { readFixture } from "../js/modelFixtures.js";
import { COURSE } from "./course.js";
import { dropModel } from "./modelView.js";
import { enter, eventually, expectInViewport, field, textOf, usePlayground } from "./playground.js";

const hashOf = (page) => page.evaluate(() => location.hash);
const link = (page, name) => page.getByRole("link", { name, exact: true });
const lessonText = async (page) => (await textOf(page.locator(".beat"))).replace(/\s/g, " ");
const storedCode = (page) => textOf(page.getByLabel("quantized value"));

/** The text of what the lesson lights in the view, with a space between any two pieces. */
function litText(page) {
  return page.locator("[data-spotlit]").evaluateAll((elements) => {
    const piecesOf = (node) =>
      node.nodeType === Node.TEXT_NODE ? [node.data] : [...node.childNodes].flatMap(piecesOf);
    return elements.flatMap(piecesOf).join(" ").replace(/\s+/g, " ").replaceAll("−", "-");
  });
}

/** Whether the lit part starts in the window, and the lesson's text does not lie over it. */
function litIsInSight(page) {
  return page.evaluate(() => {
    const lit = document.querySelector("[data-spotlit]")?.getBoundingClientRect();
    const guide = document.querySelector(".guide").getBoundingClientRect();
    const clear = lit?.left >= guide.right ? 0 : guide.bottom;
    return lit?.top >= clear && lit.top + Math.min(lit.height, 100) <= innerHeight;
  });
}

async function predict(page, answer) {
  const choice = page.getByRole("radio", { name: String(answer).replace("-", "−"), exact: true });
  const button = page.getByRole("button", { name: "Check my answer" });
  await button.waitFor();
  if (await choice.count()) await choice.check();
  else await field(page, "answer").fill(String(answer));
  await button.click();
}

describe("the lessons", () => {
  const open = usePlayground();
  const calm = { reducedMotion: "reduce" };

  test("lists the course in order", async (t) => {
    const page = await open(t, "#/lessons");
    const ids = await page
      .locator("[data-lesson]")
      .evaluateAll((links) => links.map(({ dataset }) => dataset.lesson));
    assert.deepEqual(ids, Object.keys(COURSE));
  });

  for (const [id, { beats, answer, shown, wrong }] of Object.entries(COURSE)) {
    test(`walks “${id}” to its answer`, async (t) => {
      const page = await open(t, `#/lessons?lesson=${id}`, calm);
      for (const [said, lit] of beats) {
        await eventually(() => lessonText(page), said);
        await eventually(() => litText(page), lit);
        await eventually(() => litIsInSight(page), true);
        assert.equal(await textOf(page.getByRole("alert")), "");
        await link(page, "Next").click();
      }

      await page.getByRole("form", { name: "Predict the answer" }).waitFor();
      assert.equal(await page.locator(".lesson-stage, output").count(), 0);
      for (const [guess, feedback] of Object.entries(wrong)) {
        await predict(page, guess);
        await eventually(() => textOf(page.locator(".mistake")), feedback);
        assert.equal(await page.getByLabel("The answer", { exact: true }).count(), 0);
      }
      await predict(page, answer);
      await eventually(() => lessonText(page), /^Yes/);
      assert.equal(Number(await textOf(page.getByLabel("The answer", { exact: true }))), answer);
      await eventually(() => litText(page), shown);
      assert.equal(await textOf(page.getByRole("alert")), "");
    });
  }

  test("keeps the step and the student's changes in the link", async (t) => {
    const page = await open(t, "#/lessons?lesson=grid&step=3");
    await eventually(() => storedCode(page), "4");
    await enter(page, { x: "3" });
    await eventually(() => hashOf(page), /^#\/lessons\?lesson=grid&step=3&view=formula&view\.x=3&/);
    await page.reload();
    await eventually(() => storedCode(page), "6");

    await link(page, "Next").click();
    await eventually(() => storedCode(page), "4");
    await page.goBack();
    await eventually(() => storedCode(page), "6");
    await page.goForward();
    await eventually(() => lessonText(page), /^Read it back/);
    await page.goBack();
    await link(page, "Put it back").click();
    await eventually(() => storedCode(page), "4");
    assert.equal(await hashOf(page), "#/lessons?lesson=grid&step=3");
  });

  test("lets a view lead on to another view", async (t) => {
    const page = await open(t, "#/lessons?lesson=weights&step=2", calm);
    await page.getByRole("button", { name: "Open the weights in the Tensor view" }).click();
    await eventually(() => hashOf(page), /^#\/tensor\?/);
    await page.goBack();
    await eventually(() => lessonText(page), /first code is 67/);
  });

  test("can be taken by keyboard, and one Enter too many skips nothing", async (t) => {
    const page = await open(t, "#/lessons?lesson=grid");
    await link(page, "Next").focus();
    const current = page.locator(".stepper [aria-current]");
    for (const step of [2, 3, 4, 5, 6, 6]) {
      await page.keyboard.press("Enter");
      await eventually(() => current.getAttribute("aria-label"), new RegExp(`^Step ${step}:`));
    }
    await page.keyboard.type("6");
    await page.keyboard.press("Enter");
    await eventually(() => lessonText(page), /^Yes/);
    await page.keyboard.press("Enter");
    await eventually(() => textOf(page.locator("h1")), "The zero point");
  });

  test("asks again for an answer that is not one number", async (t) => {
    const page = await open(t, "#/lessons?lesson=grid&step=6&answer=six");
    for (const [text, complaint] of [
      ["", /Give an answer/],
      ["5 6", /one number/],
      ["six", /six/],
    ]) {
      await predict(page, text);
      await eventually(() => textOf(page.getByRole("alert")), complaint);
    }
    await predict(page, 99);
    await page.getByRole("button", { name: "show the answer" }).click();
    await eventually(() => lessonText(page), /^Not quite: it is 6.*You said 99.*5\.8 steps/);
  });

  test("remembers right answers until it is told to forget", async (t) => {
    const page = await open(t, "#/lessons?lesson=grid&step=6");
    const done = () => textOf(page.locator("[data-done] .entry-number"));
    await predict(page, 6);
    await link(page, "Next lesson").click();
    await page.getByRole("link", { name: /Your turn/ }).click();
    await predict(page, 2);
    await page.getByRole("link", { name: /^Lesson 2 of/ }).click();
    await eventually(done, "1");
    await page.reload();
    await eventually(done, "1");
    await page.getByRole("button", { name: "Forget my progress" }).click();
    await page.reload();
    await link(page, "Start the first lesson").waitFor();

    // What another tab forgets is not brought back by the next answer here.
    await page.evaluate(() => localStorage.setItem("zeropoint.lessons", "matmul"));
    await page.reload();
    await page.locator("[data-done]").waitFor();
    await page.evaluate(() => localStorage.clear());
    await page.evaluate(() => (location.hash = "#/lessons?lesson=grid&step=6"));
    await predict(page, 6);
    await eventually(() => page.evaluate(() => localStorage.getItem("zeropoint.lessons")), "grid");
  });

  test("shares a lesson unsolved, counts no answer from a link, and can undo forgetting", async (t) => {
    const page = await open(t, "#/lessons?lesson=grid&step=6&answer=6");
    await eventually(() => lessonText(page), /^Yes/);
    assert.equal(await page.evaluate(() => localStorage.getItem("zeropoint.lessons")), null);
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByLabel("Its theme").selectOption("dark");
    await eventually(() => page.getByLabel("A link to it").inputValue(), /step=6&theme=dark$/);
    await page.keyboard.press("Escape");

    await page.evaluate(() => localStorage.setItem("zeropoint.lessons", "grid"));
    await link(page, "Lessons").click();
    await page.getByRole("button", { name: "Forget my progress" }).click();
    await page.getByRole("button", { name: "Bring my progress back" }).click();
    await eventually(() => textOf(page.locator("[data-done] .entry-number")), "1");
  });

  test("does not skip the question on a double click", async (t) => {
    const page = await open(t, "#/lessons?lesson=grid&step=5");
    await link(page, "Next").dblclick({ delay: 80 });
    await page.getByRole("form", { name: "Predict the answer" }).waitFor();
    assert.equal(await hashOf(page), "#/lessons?lesson=grid&step=6");
  });

  test("works embedded, where storage is refused", async (t) => {
    const beforeLoad = () =>
      Object.defineProperty(window, "localStorage", {
        get() {
          throw new DOMException("Refused", "SecurityError");
        },
      });
    const page = await open(t, "#/lessons?lesson=grid&step=5&embed=1", { beforeLoad });
    await link(page, "Next").click();
    await predict(page, 6);
    await enter(page, { x: "2" });
    await eventually(() => storedCode(page), "8");
    await page.getByRole("link", { name: /^Lesson 1 of/ }).click();
    await eventually(() => textOf(page.locator("[data-done] .entry-number")), "1");
    assert.equal(await hashOf(page), "#/lessons?embed=1");
    assert.equal(await page.locator(".masthead").count(), 0);
  });

  test("keeps the lit part clear of the text on a phone", async (t) => {
    const viewport = { width: 360, height: 740 };
    const page = await open(t, "#/lessons?lesson=frameworks", { viewport });
    for (const [, lit] of COURSE.frameworks.beats) {
      await eventually(() => litText(page), lit);
      await eventually(() => litIsInSight(page), true);
      await link(page, "Next").click();
    }
  });

  test("shows the whole picture beside the text on a phone on its side", async (t) => {
    const viewport = { width: 740, height: 360 };
    const page = await open(t, "#/lessons?lesson=grid&step=2", { ...calm, viewport });
    const picture = page.locator(".number-lines");
    await expectInViewport(picture);
    await expectInViewport(link(page, "Next"));
    const [next, { x }] = [await link(page, "Next").boundingBox(), await picture.boundingBox()];
    assert.ok(next.x + next.width < x);
  });

  test("gives the audit of a model that is dropped on the audit's lesson", async (t) => {
    const page = await open(t, "#/lessons?lesson=audit&step=4", calm);
    await dropModel(page, { "mine.pt": readFixture("torch_traced_fbgemm.pt") });
    await page.getByText("stays in this tab").waitFor();
    await page.getByRole("list", { name: "Evidence" }).waitFor();
  });

  test("says what is wrong with a link", async (t) => {
    const page = await open(t, "#/lessons?lesson=nothing");
    const alerts = () => textOf(page.getByRole("alert"));
    const follow = (to) => page.evaluate((hash) => (location.hash = hash), to);
    await eventually(alerts, /no lesson called “nothing”/);
    await follow("#/lessons?lesson=grid&step=7");
    await eventually(alerts, /steps 1 to 6, and the link asks for “7”/);
    await follow("#/lessons?lesson=grid&stpe=2");
    await eventually(alerts, /no parameter called “stpe”/);
  });
});
