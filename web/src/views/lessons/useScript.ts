import { useEffect, useMemo, useState } from "preact/hooks";
import { type Attempt, messageOf, useCore } from "../../core";
import type { Lesson, Script } from "./script";

/** A lesson with its numbers filled in; undefined while a file that it needs is on its way. */
export function useScript(lesson: Lesson): Attempt<Script> | undefined {
  const zp = useCore();
  const written = useMemo(() => lesson.write(zp), [lesson]);
  const [arrived, setArrived] = useState<Attempt<Script>>();
  useEffect(() => {
    if (!(written instanceof Promise)) return;
    written.then(
      (value) => setArrived({ ok: true, value }),
      (error: unknown) => setArrived({ ok: false, message: messageOf(error) }),
    );
  }, [written]);
  return written instanceof Promise ? arrived : { ok: true, value: written };
}
