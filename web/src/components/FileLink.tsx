import type { ComponentChildren } from "preact";

/** A file picker that looks like a link. */
export function FileLink(props: {
  name: string;
  accept?: string;
  onFile(file: File): void;
  children: ComponentChildren;
}) {
  return (
    <label class="file-picker">
      {props.children}
      <input
        type="file"
        name={props.name}
        accept={props.accept}
        class="visually-hidden"
        onChange={({ currentTarget: picker }) => {
          if (picker.files?.[0]) props.onFile(picker.files[0]);
          // Clearing it lets the same file be picked again after it has changed.
          picker.value = "";
        }}
      />
    </label>
  );
}
