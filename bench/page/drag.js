const FRAMES = 300;
const SWING_PIXELS = 110;

/**
 * Swings a handle to and fro, one move a frame. Each time runs from the pointer event to the end
 * of that frame's script, style, layout and paint. Frames that change no number are left out.
 */
export async function timeDrag(page, selector) {
  await page.evaluate(() => Promise.all(document.getAnimations().map(({ finished }) => finished)));
  const box = await page.locator(selector).boundingBox();
  const start = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  const times = await page.evaluate(swing, { start, frames: FRAMES, reach: SWING_PIXELS });
  await page.mouse.up();
  if (times.length < FRAMES / 10) throw new Error(`Dragging ${selector} moved almost nothing.`);
  return times;
}

async function swing({ start, frames, reach }) {
  const picture = document.querySelector(".number-lines");
  const numbers = () => document.querySelector(".equation").textContent;
  // A message posted in an animation frame arrives once that frame has been painted.
  const painted = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });

  const times = [];
  for (let frame = 0; frame < frames; frame++) {
    const before = numbers();
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    const clientX = start.x + reach * Math.sin(frame / 4);
    picture.dispatchEvent(
      new PointerEvent("pointermove", { bubbles: true, clientX, clientY: start.y }),
    );
    await painted();
    const time = performance.now() - began;
    if (numbers() !== before) times.push(time);
  }
  return times;
}
