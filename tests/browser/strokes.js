/** The ten digits as a pen draws them: strokes of [x, y] points within 100 × 100. */

/** Part of an ellipse, clockwise from 3 o'clock as the angle in degrees grows. */
function arc([x, y], [across, down], from, to) {
  return Array.from({ length: 9 }, (_, step) => {
    const angle = ((from + ((to - from) * step) / 8) * Math.PI) / 180;
    return [x + across * Math.cos(angle), y + down * Math.sin(angle)];
  });
}

/** Straight lines through x, y, x, y and so on. */
const line = (...numbers) =>
  Array.from({ length: numbers.length / 2 }, (_, point) => numbers.slice(2 * point, 2 * point + 2));

export const STROKES = [
  [arc([50, 50], [22, 36], -90, -450)],
  [line(52, 15, 49, 85)],
  [[...arc([50, 33], [20, 18], -170, 35), ...line(28, 85, 75, 85)]],
  [[...arc([48, 32], [20, 17], -160, 90), ...arc([48, 67], [23, 18], -90, 160)]],
  [line(52, 14, 26, 62, 78, 62), line(63, 35, 61, 88)],
  [[...line(72, 15, 35, 15, 32, 48), ...arc([48, 64], [23, 21], -120, 150)]],
  [[...line(62, 14, 42, 32, 31, 58), ...arc([50, 68], [20, 17], 180, -180)]],
  [line(27, 16, 73, 16, 42, 86)],
  [arc([50, 31], [17, 17], 0, 360), arc([50, 67], [21, 19], 0, 360)],
  [[...arc([49, 33], [20, 18], 0, -360), ...line(69, 62, 60, 82, 36, 85)]],
];
