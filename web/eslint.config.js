// `npm run lint` runs this from the top of the project, since the player and the VS Code extension lie outside `web`.

import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["**/dist", "web/generated"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { files: ["src/**", "web/tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["web/tests/**", "editors/**"], languageOptions: { globals: globals.node } },
];
