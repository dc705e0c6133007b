/** The editor's settings under the server's names. VS Code makes titles only of names in camel case. */

import * as vscode from "vscode";

type Values = Record<string, unknown>;

const SECTIONS = ["limits", "concise"];
const OWN = ["pythonPath", "readTranscripts", "openFilesOnly"];

export function serverSettings(): Values {
  return renamed(JSON.parse(JSON.stringify(vscode.workspace.getConfiguration("tokenBudget"))) as Values);
}

/** `bodyWords` becomes `body_words`, and wins if both are set. */
function renamed(values: Values): Values {
  const result: Values = {};
  for (const [name, value] of Object.entries(values)) {
    const key = OWN.includes(name) ? name : name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
    const inner = SECTIONS.includes(name) && value && typeof value === "object" ? renamed(value as Values) : value;
    result[key] = key === name ? (result[key] ?? inner) : (inner ?? result[key] ?? null);
  }
  return result;
}
