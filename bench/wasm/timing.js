const ROUNDS = 12;
const BATCH_MILLISECONDS = 40;
const WARM_UP_MILLISECONDS = 400;

async function millisecondsEach(run, budget) {
  const start = performance.now();
  let calls = 0;
  do {
    await run();
    calls++;
  } while (performance.now() - start < budget);
  return (performance.now() - start) / calls;
}

/** Each contender's best batch, in billions of `work` units a second. They take turns. */
export async function rates(runs, work) {
  const best = {};
  for (const [name, run] of Object.entries(runs)) {
    // The engine starts with quickly compiled code, and swaps in the optimised code later.
    await millisecondsEach(run, WARM_UP_MILLISECONDS);
    best[name] = 0;
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(runs)) {
      best[name] = Math.max(
        best[name],
        work / (await millisecondsEach(run, BATCH_MILLISECONDS)) / 1e6,
      );
    }
  }
  return best;
}

export function shareWrong(actual, expected) {
  return (
    expected.reduce((count, value, i) => count + (actual[i] === value ? 0 : 1), 0) / expected.length
  );
}

export function requireExact(actual, expected, what) {
  if (shareWrong(actual, expected) > 0) {
    throw new Error(`zeropoint is not exact: ${what}`);
  }
}
