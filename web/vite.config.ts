import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let the site work from any sub-path of a static host.
  base: "./",
  build: { outDir: "../build/site", emptyOutDir: true, target: "es2022" },
});
