import { useEffect, useState } from "preact/hooks";

const NOTICE_MS = 6000;

/** A browser opens a file that nothing catches, which would throw away the data in this tab. */
export function StrayDrop() {
  const [missed, setMissed] = useState<{ name: string }>();

  useEffect(() => {
    function catchFile(event: DragEvent) {
      const onPicker = event.target instanceof HTMLInputElement && event.target.type === "file";
      if (event.defaultPrevented || onPicker) return;
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") setMissed({ name: event.dataTransfer.files[0]?.name ?? "It" });
    }
    addEventListener("dragover", catchFile);
    addEventListener("drop", catchFile);
    return () => {
      removeEventListener("dragover", catchFile);
      removeEventListener("drop", catchFile);
    };
  }, []);

  useEffect(() => {
    if (!missed) return undefined;
    const timer = setTimeout(() => setMissed(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [missed]);

  if (!missed) return null;
  return (
    <p class="toast" role="alert">
      {missed.name} was not opened. Drop numbers on a data field of Tensor or Matmul, and a model on
      the file area of Model.
    </p>
  );
}
