/** Which project the user is looking at, and what to call it. */

import * as vscode from "vscode";

/** The file in a tab of any kind: text, an image, a notebook or a diff. */
function fileIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input as { uri?: unknown; modified?: unknown } | undefined;
  const uri = input?.uri ?? input?.modified;
  return uri instanceof vscode.Uri && uri.scheme === "file" ? uri : undefined;
}

/** The files that only a comparison has opened. VS Code takes a while to close them, and they count as closed. */
export function withoutTab(): string[] {
  const inTabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map((tab) => fileIn(tab)?.toString()));
  const saved = vscode.workspace.textDocuments.filter(({ isDirty }) => !isDirty).map(({ uri }) => uri.toString());
  return saved.filter((uri) => !inTabs.includes(uri));
}

/** A Markdown preview names its file only in its label, and several open files may have that name. */
function previewedIn(tab: vscode.Tab | undefined): vscode.Uri[] | undefined {
  if (!(tab?.input instanceof vscode.TabInputWebview) || !tab.input.viewType.endsWith("markdown.preview")) {
    return undefined;
  }
  const open = vscode.workspace.textDocuments.map(({ uri }) => uri);
  return open.filter(({ scheme, path }) => scheme === "file" && tab.label.includes(path.split("/").at(-1) ?? ""));
}

/**
 * The files that the active tab may show; undefined if it shows none.
 * A tab such as the settings leaves `last` in force for as long as that is open.
 */
export function activeFiles(last?: vscode.Uri[]): vscode.Uri[] | undefined {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const isOpen = all.some(({ tabs }) => tabs.some((tab) => fileIn(tab)?.toString() === last?.[0]?.toString()));
  const file = fileIn(activeTabGroup.activeTab);
  return file ? [file] : (previewedIn(activeTabGroup.activeTab) ?? (isOpen ? last : undefined));
}

/** The innermost workspace folder or known project around a file. With no file, the first folder. */
export function rootOf(file: vscode.Uri | undefined, known: Iterable<string>): string | undefined {
  const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.toString()) ?? [];
  if (!file) {
    return folders[0];
  }
  const around = [...folders, ...known].filter((root) => file.toString().startsWith(root.replace(/\/?$/, "/")));
  return around.sort().at(-1);
}

export function isSame(one: string, other: string): boolean {
  return vscode.Uri.parse(one).toString() === vscode.Uri.parse(other).toString();
}

export function isOnlyFolder(rootUri: string): boolean {
  const [first, ...others] = vscode.workspace.workspaceFolders ?? [];
  return first !== undefined && !others.length && isSame(first.uri.toString(), rootUri);
}

/** As the explorer names it; with its parent, if another folder has that name. */
export function nameOf(rootUri: string): string {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const own = folders.find(({ uri }) => isSame(uri.toString(), rootUri));
  const parts = vscode.Uri.parse(rootUri).path.split("/");
  const name = own?.name ?? parts.at(-1) ?? "";
  return folders.some((folder) => folder !== own && folder.name === name) ? parts.slice(-2).join("/") : name;
}
