import { useEffect, useRef, useState } from "preact/hooks";
import { holdLocally } from "../../address/localData";
import { messageOf } from "../../core";

/** Takes a file dropped anywhere that no field claims, and gives `accept` its token. */
export function useFileDrop(accept: (token: string) => void) {
  const [hovering, setHovering] = useState(false);
  const [problem, setProblem] = useState<string>();
  const latest = useRef(accept);
  latest.current = accept;

  useEffect(() => {
    function onDragOver(event: DragEvent) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      setHovering(!event.defaultPrevented);
      event.preventDefault();
    }
    async function onDrop(event: DragEvent) {
      setHovering(false);
      setProblem(undefined);
      const file = event.dataTransfer?.files[0];
      if (!file || event.defaultPrevented) return;
      event.preventDefault();
      try {
        const content = new Uint8Array(await file.arrayBuffer());
        latest.current(holdLocally({ content, name: file.name }));
      } catch (error) {
        setProblem(`${file.name} could not be read: ${messageOf(error)}`);
      }
    }
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("dragover", onDragOver, { signal });
    document.addEventListener("dragleave", (event) => event.relatedTarget ?? setHovering(false), {
      signal,
    });
    document.addEventListener("drop", (event) => void onDrop(event), { signal });
    return () => listening.abort();
  }, []);

  return { hovering, problem };
}
