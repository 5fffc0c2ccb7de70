/** A name from a file. It cannot reorder the text around it, and wraps between its parts. */
export function Name({ children }: { children: string }) {
  const parts = (children || "(unnamed)").split(/(?<=[./_])/);
  return (
    <bdi class="model-name">
      {parts.flatMap((part, position) => (position > 0 ? [<wbr key={position} />, part] : part))}
    </bdi>
  );
}
