import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  copiedBy,
  enter,
  eventually,
  expectAccessible,
  textOf,
  textsOf,
  usePlayground,
} from "./playground.js";

const PAPER = { light: "rgb(250, 248, 244)", dark: "rgb(21, 23, 27)" };
const PHONE = { width: 360, height: 740 };

describe("the shell", () => {
  const open = usePlayground();
  const codeIn = (page) => page.getByLabel("quantized value").textContent();
  const expectTheme = (page, theme) =>
    eventually(
      () => page.evaluate(() => getComputedStyle(document.body).backgroundColor),
      PAPER[theme],
    );

  test("shows all seven views and the lessons on a phone", async (t) => {
    const page = await open(t, "", { viewport: PHONE });
    const links = page.getByRole("navigation", { name: "Views" }).getByRole("link");
    const titles = [
      "Formula",
      "Tensor",
      "Matmul",
      "Formats",
      "Model",
      "Faults",
      "Speed",
      "Lessons",
    ];
    assert.deepEqual(await textsOf(links), titles);
    for (const link of await links.all()) {
      const { x, y, width } = await link.boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.width && y < 60);
    }
    await page.getByRole("link", { name: "Start learning" }).click();
    await eventually(() => page.title(), /^Lessons/);
    assert.equal(await page.evaluate(() => scrollY), 0);
  });

  test("skips the menu, and moves the focus into a new view", async (t) => {
    const page = await open(t, "#/formula?x=4");
    const focused = () => page.evaluate(() => document.activeElement.id);
    await page.keyboard.press("Tab");
    assert.ok((await page.getByText("Skip to the content").boundingBox()).y >= 0);
    await page.keyboard.press("Enter");
    assert.equal(await focused(), "content");
    assert.match(page.url(), /#\/formula\?x=4$/);
    await page.getByRole("link", { name: "Tensor", exact: true }).press("Enter");
    await eventually(focused, "content");
  });

  test("follows the system's theme until another is chosen, and remembers that", async (t) => {
    const page = await open(t, "", { colorScheme: "dark" });
    await expectTheme(page, "dark");
    await page.emulateMedia({ colorScheme: "light" });
    await expectTheme(page, "light");
    await page.getByLabel("Theme").selectOption("dark");
    await expectTheme(page, "dark");

    // With the page's own code emptied, only what runs before the first paint can set the theme.
    await page.route("**/*.js", (route) => route.fulfill({ contentType: "text/javascript" }));
    await page.reload();
    await expectTheme(page, "dark");
    assert.equal(await page.locator("h1").count(), 0);
  });

  test("takes the theme from a link, until the switch is used", async (t) => {
    const page = await open(t, "#/formula?theme=dark");
    await expectTheme(page, "dark");
    assert.equal(await codeIn(page), "7");
    await page.getByRole("link", { name: "Tensor", exact: true }).click();
    await eventually(async () => page.url(), /#\/tensor\?theme=dark$/);
    await page.getByLabel("Theme").selectOption("light");
    await expectTheme(page, "light");
    await eventually(async () => page.url(), /#\/tensor$/);
    await page.evaluate(() => (location.hash = "#/formula?theme=pink"));
    await eventually(() => textOf(page.getByRole("alert")), /theme=pink; it must be light or/);
  });

  test("paints a canvas again in the new theme", async (t) => {
    const page = await open(t, "#/tensor");
    await enter(page, { data: Array.from({ length: 4000 }, (_, i) => i % 97).join(" ") });
    const picture = () =>
      page
        .locator("canvas")
        .first()
        .evaluate((canvas) => canvas.toDataURL());
    const light = await picture();
    await page.getByLabel("Theme").selectOption("dark");
    await eventually(async () => (await picture()) === light, false);
  });

  for (const link of ["#/formula?embed=1", "?embed=1#/formula"]) {
    test(`stays bare through every interaction at ${link}`, async (t) => {
      const page = await open(t, link);
      const expectBare = async (code) => {
        await eventually(() => codeIn(page), code);
        assert.equal(await page.locator(".masthead, .colophon, [role=alert]").count(), 0);
        assert.match(page.url(), /embed=1/);
      };
      await expectBare("7");
      await enter(page, { x: "3" });
      await expectBare("9");
      await page.getByRole("link", { name: "A tie" }).click();
      await expectBare("2");
      await page.goBack();
      await expectBare("9");
      await page.reload();
      await expectBare("9");
    });
  }

  test("embeds every view", async (t) => {
    for (const view of ["tensor", "matmul", "model", "faults", "speed", "lessons"]) {
      const page = await open(t, `#/${view}?embed=1`);
      assert.equal(await page.locator(".masthead, .colophon, [role=alert]").count(), 0, view);
      await page.close();
    }
  });

  test("shares a link, and a frame that shows the same example", async (t) => {
    const page = await open(t, "#/formula?x=4&scale=0.5&zero_point=1&dtype=int8", {
      permissions: ["clipboard-read", "clipboard-write"],
    });
    await page.getByRole("button", { name: "Share" }).click();
    await expectAccessible(page);
    assert.equal(await copiedBy(page, "Copy link"), page.url());
    // A page on plain HTTP has no clipboard to write to, and copies a selection.
    await page.evaluate(() => (navigator.clipboard.writeText = undefined));
    await page.getByRole("button", { name: "Copy iframe code" }).click();
    const frame = await page.evaluate(() => navigator.clipboard.readText());
    await page.keyboard.press("Escape");
    await eventually(() => page.evaluate(() => document.activeElement.textContent), "Share");

    const body = `<link rel="icon" href="icon.svg">${frame}`;
    await page.route("**/slides.html", (route) =>
      route.fulfill({ contentType: "text/html", body }),
    );
    await page.goto(new URL("slides.html", page.url()).href);
    assert.equal(await codeIn(page.frameLocator("iframe")), "9");
    assert.equal(await page.frameLocator("iframe").locator(".masthead").count(), 0);
  });

  test("sets larger type on a projector, in the picture too", async (t) => {
    const page = await open(t, "");
    const heightOf = async (selector) => (await page.locator(selector).boundingBox()).height;
    const parts = () => Promise.all([".narration", ".x-label"].map(heightOf));
    const before = await parts();
    await page.setViewportSize({ width: 1920, height: 1080 });
    const grown = async () => (await parts()).map((height, part) => height > 1.3 * before[part]);
    await eventually(grown, [true, true]);
  });

  for (const [colorScheme, viewport, link] of [
    ["light", { width: 1280, height: 900 }, "#/formula"],
    ["dark", { width: 1280, height: 900 }, "#/formula?x=1.25&scale=0.5&step=round&got=3"],
    ["light", PHONE, "#/formula?x=300&step=clamp&embed=1&got=17"],
    ["dark", PHONE, "#/formula?x=1.2&zero_point=3.25&float_zero_point=1&fake=1&quant_max=99"],
    ["light", PHONE, "#/formula?x=four&scale=0"],
    ["dark", PHONE, "#/nowhere"],
  ]) {
    test(`gives axe nothing at ${link}, ${colorScheme} and ${viewport.width} wide`, async (t) => {
      await expectAccessible(await open(t, link, { colorScheme, viewport }));
    });
  }
});
