// Only whether the scripts run in the browsers that package.json lists. Biome checks all else.

import compat from "eslint-plugin-compat";
import esx from "eslint-plugin-es-x";

const language = esx.configs["flat/restrict-to-es2023"];
// A method of one of these names is nearly always an array's, or our own.
const AMBIGUOUS =
  /iterator-prototype-(every|filter|find|flatmap|foreach|map|reduce|some)$|resizable-and-growable/;
const whereCertain = Object.keys(language.rules)
  .filter((rule) => AMBIGUOUS.test(rule))
  .map((rule) => [rule, ["error", { aggressive: false }]]);

export default [
  { ignores: ["static/vendor"] },
  compat.configs["flat/recommended"],
  language,
  {
    languageOptions: { ecmaVersion: 2023 },
    settings: { "es-x": { aggressive: true } },
    rules: Object.fromEntries(whereCertain),
  },
  {
    files: ["static/js/browser-check.js"],
    languageOptions: { ecmaVersion: 5, sourceType: "script" },
  },
];
