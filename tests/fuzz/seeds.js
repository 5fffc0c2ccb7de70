// Fills FOLDER/PARSER/ with the first inputs of each parser's fuzzing: node seeds.js FOLDER
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";

const folder = process.argv[2];
const filesIn = (name, wanted) => {
  const place = new URL(`../fixtures/${name}/`, import.meta.url);
  return readdirSync(place)
    .filter(wanted)
    .map((file) => [file, readFileSync(new URL(file, place))]);
};

function write(parser, name, content) {
  mkdirSync(join(folder, parser), { recursive: true });
  writeFileSync(join(folder, parser, name), content);
}

const texts = [
  "tensor([[-1., 0.], [1., 2.]], size=(2, 2), dtype=torch.quint8,\n quantization_scheme=torch.per_tensor_affine, scale=0.1, zero_point=10)",
  "Parameter containing:\ntensor([1e-3, -inf, nan], requires_grad=True)",
  "array([[1 2]\n [3 4]], dtype=float32)",
  "static const int8_t w[2][2] = {0x7F, -0b1, /* c */ 3u, 0x1.8p+1f};",
  '{"shape": [2, 1], "data": [true, "−2"]}',
  'sep=;\r\nTitle\r\n;a;b\r\n0;"0,5";-1\r\n\r\n1;2;3,5\r\n',
  "| id | a |\n|---|---|\n| 1 | 1.5 |\n# note\n| 2 | 2 |\n",
  "@0\nff 1_0 // two words\n@2\n20\n",
  "memory_initialization_radix=16;\nmemory_initialization_vector=\n10,\n7f;",
  "// Written by zeropoint. Load it with $readmemh\n// words  array\n//  0  2  w: int4 [2]\nf\n1\n",
  "A =\n\n 1.0e-03 *\n\n Columns 1 through 2\n 1 2\n Column 3\n 3\n",
  "#define W { \\\n 1.0/4, 2}\nunsigned int w_len = 2;",
  Buffer.from("\ufeff1\t2\n3\t4", "utf16le"),
];
texts.forEach((text, index) => write("tensor", `text-${index}`, text));

const lowBit = new Map(filesIn("low_bit", (file) => !/^formats|\.truth$/.test(file)));

for (const [name, content] of [
  ...filesIn("models", (file) => !/\.(json|data)$/.test(file)),
  ...filesIn("unusual", (file) => !file.endsWith(".json")),
  ...filesIn("graphs", (file) => !file.endsWith(".safetensors")),
  ...lowBit,
  ...filesIn("pt2e", (file) => !file.endsWith(".truth")),
]) {
  const extension = name.split(".").pop();
  if (content.toString("latin1", 0, 2) !== "PK") {
    const isPacked = extension === "safetensors" && lowBit.has(name);
    write(
      isPacked
        ? "packings"
        : ({ pt: "legacy", npy: "arrays", safetensors: "arrays" }[extension] ?? extension),
      name,
      content,
    );
    if (extension === "npy") write("tensor", name, content);
    continue;
  }
  if (extension === "npz" || content.length < 3000) write("arrays", name, content);
  if (extension === "pt" || extension === "pt2") {
    const entries = Object.entries(unzipSync(content));
    const parts = entries.flatMap(([entry, data]) => [Buffer.from(`@@entry ${entry}\n`), data]);
    const hasCode = entries.some(([entry]) => entry.endsWith(".py"));
    write(
      extension === "pt2" ? "pt2" : hasCode ? "torchscript" : "pickle",
      name,
      Buffer.concat(parts),
    );
  }
}
