/** Asking the user when some text is needed, and whether it may move although it ought to stay. */

import * as vscode from "vscode";
import { confirm } from "./messages";
import type { Decision, Objection } from "./protocol";

const QUESTION = "When is this text needed?";
const RULES_SHOWN = 8;
const PLACES = [
  { label: "On an occasion that I describe", detail: "A reference. The agent is told when to read it.", to: "" },
  { label: "For work on certain files", detail: "A scoped rule. The agent's program loads it for them.", to: "rule" },
  { label: "For work in one folder", detail: "A nested memory file. The agent's program loads it.", to: "nested" },
  { label: "For a task of its own", detail: "A skill. The agent may invoke it by its description.", to: "skill" },
];

/** Undefined if the user gives up. Only memory has a choice of places. */
export async function decide(current: Decision, isMemory: boolean): Promise<Decision | undefined> {
  const options = { title: QUESTION, placeHolder: "Choose one. The next step asks for the details." };
  const to = isMemory ? (await vscode.window.showQuickPick(PLACES, options))?.to : "";
  if (to === "rule" || to === "nested") {
    const prompt =
      to === "rule" ? "The files that it is for, as globs with spaces between" : "The folder that it is for";
    const globs = await vscode.window.showInputBox({ prompt, value: (current.paths ?? []).join(" ") });
    return globs?.trim() ? { when: "", to, paths: globs.trim().split(/\s+/) } : undefined;
  }
  if (to === undefined) {
    return undefined;
  }
  const when = await vscode.window.showInputBox({
    prompt: QUESTION,
    value: current.when ?? "",
    placeHolder: "If the build fails",
  });
  return when === undefined ? undefined : { when: when.trim(), to, paths: [] };
}

export function isOpen({ when, paths }: Decision): boolean {
  return when === "" && !paths?.length;
}

/** Whether the user wants the move all the same, after seeing the standing rules that would go with it. */
export function overrules({ reason, rules }: Objection): Promise<boolean> {
  const lines = rules.slice(0, RULES_SHOWN).map((rule) => `Line ${rule}`);
  if (rules.length > RULES_SHOWN) {
    lines.push(`Showing ${String(RULES_SHOWN)} of ${String(rules.length)} rules. The preview has the whole text.`);
  }
  const lead = "The agent would see these standing rules only when it reads the moved text:";
  const detail = rules.length ? [lead, ...lines].join("\n\n") : reason;
  return confirm("Move text that ought to stay?", detail, "Move It Anyway");
}
