/** The lessons whose checks were answered rightly. Without storage they last for this visit. */

const KEY = "zeropoint.lessons";

/** Storage is read each time, since another tab may have changed it. */
let unstored: readonly string[] | undefined;

export function passedLessons(): readonly string[] {
  try {
    return unstored ?? localStorage.getItem(KEY)?.split(" ") ?? [];
  } catch {
    // A private window or a frame may refuse storage.
    return [];
  }
}

export function recordPasses(ids: readonly string[]) {
  store([...new Set([...passedLessons(), ...ids])]);
}

export function forgetProgress() {
  store([]);
}

function store(ids: readonly string[]) {
  try {
    if (ids.length > 0) localStorage.setItem(KEY, ids.join(" "));
    else localStorage.removeItem(KEY);
  } catch {
    unstored = ids;
  }
}
