/** Asking the user when some text is needed, and where it is to go. */

import * as vscode from "vscode";
import type { Decision } from "./protocol";

const PLACES = [
  { label: "A reference", detail: "The agent is told when to read it.", to: "" },
  { label: "A scoped rule", detail: "The agent's program loads it for the files that match.", to: "rule" },
  { label: "A nested memory file", detail: "The agent's program loads it for work in one folder.", to: "nested" },
  { label: "A skill", detail: "The agent may invoke it by its description.", to: "skill" },
];

/** Undefined if the user gives up. Only memory has a choice of places. */
export async function decide(current: Decision, isMemory: boolean): Promise<Decision | undefined> {
  const to = isMemory ? (await vscode.window.showQuickPick(PLACES, { title: "Move the text to" }))?.to : "";
  if (to === "rule" || to === "nested") {
    const prompt =
      to === "rule" ? "The files that it is for, as globs with spaces between" : "The folder that it is for";
    const globs = await vscode.window.showInputBox({ prompt, value: (current.paths ?? []).join(" ") });
    return globs?.trim() ? { when: "", to, paths: globs.trim().split(/\s+/) } : undefined;
  }
  if (to === undefined) {
    return undefined;
  }
  const prompt = "When is this text needed?";
  const when = await vscode.window.showInputBox({
    prompt,
    value: current.when ?? "",
    placeHolder: "If the build fails",
  });
  return when === undefined ? undefined : { when, to, paths: [] };
}

export function isOpen({ when, paths }: Decision): boolean {
  return when === "" && !paths?.length;
}
