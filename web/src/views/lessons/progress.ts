/** The lessons whose checks were answered rightly. Without storage they last for this visit. */

const KEY = "zeropoint.lessons";

const passed = new Set<string>();

export function passedLessons(): ReadonlySet<string> {
  try {
    for (const id of localStorage.getItem(KEY)?.split(" ") ?? []) passed.add(id);
  } catch {
    // A private window or a frame may refuse storage.
  }
  return passed;
}

export function recordPass(id: string) {
  passed.add(id);
  store([...passedLessons()].join(" "));
}

export function forgetProgress() {
  passed.clear();
  store("");
}

function store(text: string) {
  try {
    if (text) localStorage.setItem(KEY, text);
    else localStorage.removeItem(KEY);
  } catch {
    // As above.
  }
}
