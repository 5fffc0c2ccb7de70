import { Name } from "./Name";
import type { Source } from "./source";

function describeSize(bytes: number): string {
  if (bytes < 1e3) return `${bytes} bytes`;
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Names the open file, and opens another. */
export function FileBar(props: { source: Source | undefined; onFiles(files: File[]): void }) {
  const { source, onFiles } = props;
  return (
    <div class="model-file">
      {source && (
        <p>
          <strong>
            <Name>{source.name}</Name>
          </strong>{" "}
          <span class="note">
            {typeof source.content === "string"
              ? "is a sample."
              : `(${describeSize(source.content.size)}) stays in this tab, so the link leaves it out.`}
          </span>
        </p>
      )}
      <div>
        <p class="note model-file-hint">
          Drop a PyTorch, ONNX, TFLite, GGUF or safetensors file, or
        </p>
        <label class="model-file-button">
          Open your model
          <input
            type="file"
            name="model_file"
            class="visually-hidden"
            multiple
            onChange={({ currentTarget: picker }) => {
              onFiles([...(picker.files ?? [])]);
              // Clearing it lets the same file be picked again after it has changed.
              picker.value = "";
            }}
          />
        </label>
      </div>
    </div>
  );
}
