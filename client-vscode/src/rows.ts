/** The rows of the panel. Their labels are plain text, whatever the user's files hold. */

import * as vscode from "vscode";

const FEW = 3;

export interface Row extends vscode.TreeItem {
  children?: Row[];
}

export function remark(text: string, icon: string): Row {
  return { label: text, tooltip: text, iconPath: new vscode.ThemeIcon(icon) };
}

/** The id lets a group stay open or folded while its label changes. */
export function group(id: string, label: string, children: Row[], { isFolded = false } = {}): Row {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return { id, label, children, collapsibleState: isFolded ? Collapsed : Expanded };
}

/** The others are folded, so that the rows below stay in sight. */
export function firstFew(noun: string, rows: Row[]): Row[] {
  const rest = rows.slice(FEW - 1);
  const folded = group(noun, counted(rest.length, `more ${noun}`), rest, { isFolded: true });
  return rows.length > FEW ? [...rows.slice(0, FEW - 1), folded] : rows;
}

export function opening(rootUri: string, path: string, line: number): vscode.Command {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  const file = vscode.Uri.joinPath(vscode.Uri.parse(rootUri), path);
  return { title: "Open", command: "vscode.open", arguments: [file, { selection }] };
}

export function counted(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}
