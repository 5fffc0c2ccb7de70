/** A name from a file. Whatever it holds, it cannot reorder the text around it. */
export function Name({ children }: { children: string | string[] }) {
  return <bdi class="model-name">{children === "" ? "(unnamed)" : children}</bdi>;
}
