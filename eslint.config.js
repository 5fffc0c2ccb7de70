import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["build*/", ".toolchain/", "wasm/src/fields.ts"]),
  js.configs.recommended,
  typescript.configs.strict,
  typescript.configs.stylistic,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
  {
    // The browser tests hand functions to the page, so they see its globals too.
    files: ["web/**", "tests/browser/**", "bench/wasm/**", "bench/page/**"],
    languageOptions: { globals: globals.browser },
  },
);
