/** Notifications. They may quote users' text, in which VS Code would make `[a](command:b)` a link. */

import * as vscode from "vscode";

const ONE_LINE = 45; // characters

function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** A quick pick would draw `$(name)` in users' text as an icon, and its tooltips take markdown. */
export function forQuickPick(text: string): string {
  return withoutLinks(text).replaceAll("$(", "$\u200b(");
}

function inert(text: string): string {
  return `Token Budget: ${withoutLinks(text)}`;
}

type Show = (text: string, ...buttons: string[]) => Thenable<string | undefined>;

/** VS Code cuts a message off after its first line, unless it has a button. */
async function whole(show: Show, text: string, buttons: string[]): Promise<string | undefined> {
  const choice = await show(inert(text), ...(buttons.length || text.length <= ONE_LINE ? buttons : ["OK"]));
  return buttons.length ? choice : undefined;
}

export function inform(text: string, ...buttons: string[]): Promise<string | undefined> {
  return whole(vscode.window.showInformationMessage, text, buttons);
}

export function warn(text: string, ...buttons: string[]): Promise<string | undefined> {
  return whole(vscode.window.showWarningMessage, text, buttons);
}

export function complain(text: string, ...buttons: string[]): Promise<string | undefined> {
  return whole(vscode.window.showErrorMessage, text, buttons);
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  const options = { modal: true, detail: withoutLinks(detail) };
  return (await vscode.window.showWarningMessage(inert(question), options, yes)) === yes;
}

/** A message with a button for each next step. Nothing waits for the click. */
export function offerSteps(text: string, steps: Record<string, () => unknown>): void {
  void inform(text, ...Object.keys(steps)).then((choice) => reported(() => choice && steps[choice]?.()));
}

/** Shows a refusal in the server's own words. */
export async function reported(work: () => unknown): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    void complain(messageOf(error));
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
