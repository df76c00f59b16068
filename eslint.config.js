import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, Chart: "readonly", dagre: "readonly" } } },
  // Text from a query must never be parsed as markup.
  { rules: { "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }] } },
];
