/** Notifications. They may quote users' text, in which VS Code would make `[a](command:b)` a link. */

import * as vscode from "vscode";

function inert(text: string): string {
  return `Token Budget: ${text.replaceAll("](", "]\u200b(")}`;
}

export function inform(text: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showInformationMessage(inert(text), ...buttons);
}

export function warn(text: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showWarningMessage(inert(text), ...buttons);
}

export function complain(text: string, ...buttons: string[]): Thenable<string | undefined> {
  return vscode.window.showErrorMessage(inert(text), ...buttons);
}
