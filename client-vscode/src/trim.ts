/** Trim with an Agent: the server's work order goes to the chat's input or to the clipboard. Nothing is sent. */

import * as vscode from "vscode";
import { isOnPath } from "./locate";
import { offerSteps, forQuickPick } from "./messages";
import type { Server } from "./server";

export const TRIM = "Trim with an Agent";
export const TRIM_COMMAND = { title: `${TRIM}…`, command: "tokenBudget.trimWithAgent" };

const OPEN_CHAT = "workbench.action.chat.open";
const RULES_ON_SIZE = ["oversized-body", "oversized-memory", "baseline-over-budget", "truncated"];

/** The project of `uri`, or one file in it. */
interface Subject {
  uri: string | undefined;
  file?: string;
}

/** If the active file is a command or a skill, the user chooses between it and the project. */
export async function chooseAndTrim(server: Server, project: string | undefined): Promise<void> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const file = uri?.scheme === "file" ? await commandAt(server, uri.toString()) : undefined;
  if (!file) {
    return trim(server, { uri: project });
  }
  const subjects = [
    { label: "This file", description: forQuickPick(file), detail: "The text that each of its runs loads.", file },
    { label: "The project", detail: "The text that is sent on every turn.", file: undefined },
  ];
  const chosen = await vscode.window.showQuickPick(subjects, { title: "What should the agent trim?" });
  return chosen && trim(server, { uri: String(uri), file: chosen.file });
}

/** The file's path in its project, if it is a command, a skill or a subagent. */
async function commandAt(server: Server, uri: string): Promise<string | undefined> {
  const brief = await server.ask<{ command: string | null }>("brief", { uri, file: uri }).catch(() => undefined);
  return brief?.command ?? undefined;
}

export async function trim(server: Server, subject: Subject): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: "Token Budget: writing the work order" };
  const ask = (): Promise<{ lines: string[] }> => server.ask("brief", { ...subject, format: "text" });
  const text = [...(await vscode.window.withProgress(progress, ask)).lines, ...whereItIs(server)].join("\n");
  if (!(await fillChat(text))) {
    return copy(text);
  }
  const said = `The work order is in the chat's input, and has not been sent. Read it, then send it.${onUnsaved()}`;
  offerSteps(said, { "Copy for Another Agent": () => copy(text) });
}

/** The work order has the agent run `token-budget`, which may exist only inside this extension. */
function whereItIs({ commandLine }: Server): string[] {
  const spelled = commandLine.map((word) => (/^[\w./-]+$/.test(word) ? word : `"${word}"`)).join(" ");
  return isOnPath() ? [] : ["", `\`token-budget\` is not on PATH here. Run it as \`${spelled}\`.`];
}

/** False if this window has no chat. The command is there even if the user has switched the chat off. */
async function fillChat(query: string): Promise<boolean> {
  const isOff = vscode.workspace.getConfiguration("chat").get<boolean>("disableAIFeatures");
  if (isOff || !(await vscode.commands.getCommands(true)).includes(OPEN_CHAT)) {
    return false;
  }
  return vscode.commands.executeCommand(OPEN_CHAT, { query, isPartialQuery: true }).then(
    () => true,
    () => false,
  );
}

async function copy(text: string): Promise<void> {
  await vscode.env.clipboard.writeText(text);
  const said = `The work order is on the clipboard. Paste it into your coding agent.${onUnsaved()}`;
  const read = async (): Promise<unknown> =>
    vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "markdown", content: text }));
  offerSteps(said, { "Read It": read });
}

function onUnsaved(): string {
  const isUnsaved = vscode.workspace.textDocuments.some(({ isDirty, uri }) => isDirty && uri.scheme === "file");
  return isUnsaved ? " Save your files first, because the agent reads them from disk." : "";
}

/** Offers the trim on the findings that advise it. The server cannot, since it is the client that hands it over. */
export function trimAsQuickFix(): vscode.Disposable {
  const advisesIt = ({ source, code }: vscode.Diagnostic): boolean =>
    source === "token-budget" && RULES_ON_SIZE.some((rule) => rule === code);
  const kind = vscode.CodeActionKind.QuickFix;
  const fix = { title: TRIM_COMMAND.title, kind, command: TRIM_COMMAND };
  return vscode.languages.registerCodeActionsProvider(
    { scheme: "file" },
    { provideCodeActions: (_, __, { diagnostics }) => (diagnostics.some(advisesIt) ? [fix] : []) },
    { providedCodeActionKinds: [kind] },
  );
}
