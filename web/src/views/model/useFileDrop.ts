import { useEffect, useRef, useState } from "preact/hooks";

/** Takes files dropped anywhere, unless a field took them first. Says whether some hover. */
export function useFileDrop(onFiles: (files: File[]) => void): boolean {
  const [hovering, setHovering] = useState(false);
  const latest = useRef(onFiles);
  latest.current = onFiles;

  useEffect(() => {
    const isOurs = (event: DragEvent) =>
      !event.defaultPrevented && event.dataTransfer?.types.includes("Files") === true;
    const listeners = new AbortController();
    const listen = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      document.addEventListener(type, handle, { signal: listeners.signal });

    listen("dragover", (event) => {
      setHovering(isOurs(event));
      if (isOurs(event)) event.preventDefault();
    });
    listen("dragleave", (event) => {
      if (!event.relatedTarget) setHovering(false);
    });
    listen("drop", (event) => {
      setHovering(false);
      if (!isOurs(event)) return;
      event.preventDefault();
      latest.current([...(event.dataTransfer?.files ?? [])]);
    });
    return () => listeners.abort();
  }, []);
  return hovering;
}
