import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

// What the site carries copies of. Their licences ask to travel with them.
const BUNDLED = [
  "preact",
  "comlink",
  "fflate",
  "@dagrejs/dagre",
  "@dagrejs/graphlib",
  "@fontsource/source-serif-4",
  "@fontsource/source-sans-3",
];

const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const read = (path: string) =>
      readFileSync(new URL(`../${path}LICENSE`, import.meta.url), "utf8");
    const texts = BUNDLED.map((name) => `${name}\n\n${read(`node_modules/${name}/`)}`);
    this.emitFile({
      type: "asset",
      fileName: "licences.txt",
      source: [`zeropoint\n\n${read("")}`, ...texts].join("\n\n"),
    });
  },
};

export default defineConfig({
  // Relative addresses let the site work from any sub-path of a static host.
  base: "./",
  plugins: [licences],
  worker: { format: "es" },
  build: { outDir: "../build/site", emptyOutDir: true, target: "es2022" },
});
