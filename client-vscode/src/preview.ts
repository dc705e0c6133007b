/** A change that waits for Apply or Cancel: its choices and its files, in a view that stays on screen. */

import * as vscode from "vscode";
import type { ChangedFile, Preview } from "./protocol";

export const PREVIEW_SCHEME = "token-budget-preview";
const VIEW = "tokenBudget.changes";

export interface Proposal {
  title: string;
  preview(): Promise<Preview>;
  apply(): Promise<unknown>;
  /** What the user may tick. */
  choices?(): vscode.TreeItem[];
  tick?(id: string, ticked: boolean): Promise<void>;
  edit?(id: string): Promise<void>;
}

export class PreviewView implements vscode.TreeDataProvider<vscode.TreeItem>, vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly files = new vscode.TreeItem("Files", vscode.TreeItemCollapsibleState.Expanded);
  private proposal: Proposal | undefined;
  private shown: Preview | undefined;
  private turn = 0;

  constructor(reported: (work: () => unknown) => unknown) {
    this.view.onDidChangeCheckboxState(({ items }) =>
      reported(async () => {
        for (const [row, state] of items) {
          await this.proposal?.tick?.(row.id ?? "", state === vscode.TreeItemCheckboxState.Checked);
        }
        await this.refresh();
      }),
    );
  }

  async show(proposal: Proposal): Promise<void> {
    await this.close();
    this.proposal = proposal;
    await this.refresh();
    await vscode.commands.executeCommand("setContext", "tokenBudget.hasProposal", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (!proposal.choices) {
      await this.compareAll();
    }
  }

  async edit(row: vscode.TreeItem): Promise<void> {
    await this.proposal?.edit?.(row.id ?? "");
    await this.refresh();
  }

  async apply(): Promise<void> {
    await this.closeComparisons(); // closing one would offer to drop the edit that it shows
    await this.proposal?.apply();
    await this.close();
  }

  async close(): Promise<void> {
    this.proposal = this.shown = undefined;
    await this.closeComparisons();
    await vscode.commands.executeCommand("setContext", "tokenBudget.hasProposal", false);
  }

  async compareAll(): Promise<void> {
    await this.closeComparisons();
    const pairs = (this.shown?.preview ?? []).map((file) => [vscode.Uri.parse(file.uri), ...this.sides(file)]);
    await vscode.commands.executeCommand("vscode.changes", `Token Budget: ${this.proposal?.title ?? ""}`, pairs);
  }

  getTreeItem(row: vscode.TreeItem): vscode.TreeItem {
    return row;
  }

  getChildren(parent?: vscode.TreeItem): vscode.TreeItem[] {
    if (parent) {
      return (this.shown?.preview ?? []).map((file) => this.fileRow(file));
    }
    const warnings = (this.shown?.warnings ?? []).map((text) => remark(text, "warning"));
    const notes = (this.shown?.notes ?? []).map((text) => remark(text, "info"));
    const choices = this.proposal?.choices?.() ?? [];
    return choices.length ? [...warnings, ...choices, this.files, ...notes] : [...warnings, ...notes, this.files];
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.shown?.preview.find((file) => this.sides(file)[1].toString() === uri.toString())?.text ?? "";
  }

  dispose(): void {
    this.view.dispose();
  }

  private async refresh(): Promise<void> {
    const [proposal, turn] = [this.proposal, ++this.turn];
    this.shown = undefined;
    try {
      const preview = await proposal?.preview();
      if (turn === this.turn) {
        this.shown = preview;
        this.files.label = `Files that change: ${String(preview?.preview.length ?? 0)}`;
        this.view.description = proposal?.title ?? "";
      }
    } finally {
      this.changed.fire(undefined);
    }
  }

  /** The file as it is, and as it would be. */
  private sides(file: ChangedFile): [vscode.Uri, vscode.Uri] {
    const uri = vscode.Uri.parse(file.uri);
    const after = uri.with({ scheme: PREVIEW_SCHEME, query: String(this.turn) });
    return [file.isNew ? after.with({ query: "empty" }) : uri, after];
  }

  private fileRow(file: ChangedFile): vscode.TreeItem {
    const row = new vscode.TreeItem(file.path);
    row.description = file.isNew ? "new" : "changed";
    row.iconPath = new vscode.ThemeIcon(file.isNew ? "diff-added" : "diff-modified");
    row.command = { title: "Compare", command: "vscode.diff", arguments: [...this.sides(file), file.path] };
    return row;
  }

  private async closeComparisons(): Promise<void> {
    const isOurs = ({ input, label }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff
        ? input.modified.scheme === PREVIEW_SCHEME
        : label.startsWith("Token Budget: ") && !(input instanceof vscode.TabInputWebview);
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(isOurs)));
  }
}

function remark(text: string, icon: string): vscode.TreeItem {
  const row = new vscode.TreeItem(text);
  row.iconPath = new vscode.ThemeIcon(icon);
  return row;
}
