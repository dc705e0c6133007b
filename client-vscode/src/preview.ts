/** A change that waits for Apply or Cancel: its choices and its files, in a view that stays on screen. */

import * as vscode from "vscode";
import { inform } from "./messages";
import type { ChangedFile, Preview } from "./protocol";
import { messageOf } from "./server";

export const PREVIEW_SCHEME = "token-budget-preview";
const VIEW = "tokenBudget.changes";
const PAUSE = 500; // milliseconds without typing, after which the preview is made again

export interface Proposal {
  title: string;
  preview(): Promise<Preview>;
  apply(): Promise<unknown>;
  dispose?(): void;
  /** What the user may tick. */
  choices?(): vscode.TreeItem[];
  tick?(id: string, ticked: boolean): Promise<void>;
  edit?(id: string): Promise<void>;
}

export class PreviewView implements vscode.TreeDataProvider<vscode.TreeItem>, vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly rewritten = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.rewritten.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly files = new vscode.TreeItem("Files", vscode.TreeItemCollapsibleState.Expanded);
  private proposal: Proposal | undefined;
  private shown: Preview | undefined;
  private refusal: string | undefined;
  private turn = 0;
  private isApplying = false;
  private pause: NodeJS.Timeout | undefined;
  private readonly typing = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
    if (this.proposal && !this.isApplying && document.uri.scheme === "file" && contentChanges.length) {
      clearTimeout(this.pause);
      this.pause = setTimeout(() => void this.refresh().catch(() => undefined), PAUSE); // the view shows a refusal
    }
  });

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
    if (!proposal.choices?.().length) {
      await this.compareAll();
    }
  }

  async edit(row: vscode.TreeItem): Promise<void> {
    await this.proposal?.edit?.(row.id ?? "");
    await this.refresh();
  }

  /** Once, and only what the user could see. */
  async apply(): Promise<void> {
    const [proposal, seen] = [this.proposal, this.shown?.preview];
    if (!proposal || this.isApplying) {
      return;
    }
    this.isApplying = true;
    try {
      await this.refresh();
      if (JSON.stringify(seen) !== JSON.stringify(this.shown?.preview)) {
        void inform("The files have changed, so the preview was made again. Apply it if it is right.");
      } else if (proposal === this.proposal) {
        await this.closeComparisons(); // closing one would offer to drop the edit that it shows
        await proposal.apply();
        await this.close();
      }
    } finally {
      this.isApplying = false;
    }
  }

  async close(): Promise<void> {
    this.proposal?.dispose?.();
    this.proposal = this.shown = this.refusal = undefined;
    this.turn++;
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
    const problems = this.refusal ? [this.refusal] : (this.shown?.warnings ?? []);
    const warnings = problems.map((text) => remark(text, this.refusal ? "error" : "warning"));
    const notes = (this.shown?.notes ?? []).map((text) => remark(text, "info"));
    const choices = this.proposal?.choices?.() ?? [];
    return choices.length ? [...warnings, ...choices, this.files, ...notes] : [...warnings, ...notes, this.files];
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.shown?.preview.find((file) => this.sides(file)[1].toString() === uri.toString())?.text ?? "";
  }

  dispose(): void {
    this.view.dispose();
    this.typing.dispose();
  }

  private async refresh(): Promise<void> {
    const [proposal, turn] = [this.proposal, ++this.turn];
    clearTimeout(this.pause);
    try {
      const preview = await proposal?.preview();
      await (turn === this.turn ? this.draw(preview) : undefined);
    } catch (error) {
      await (turn === this.turn ? this.draw(undefined, messageOf(error)) : undefined);
      throw error;
    }
  }

  /** Comparisons that are open follow, or close if other files change now. */
  private async draw(preview: Preview | undefined, refusal?: string): Promise<void> {
    const [before, now] = [this.shown, preview].map((one) => one?.preview.map(({ uri }) => uri).join());
    [this.shown, this.refusal] = [preview, refusal];
    this.files.label = `Files that change: ${String(preview?.preview.length ?? 0)}`;
    this.view.description = this.proposal?.title ?? "";
    this.changed.fire(undefined);
    preview?.preview.forEach((file) => this.rewritten.fire(this.sides(file)[1]));
    if (before !== now) {
      await this.closeComparisons();
    }
  }

  /** The file as it is, and as it would be. */
  private sides(file: ChangedFile): [vscode.Uri, vscode.Uri] {
    const uri = vscode.Uri.parse(file.uri);
    const after = uri.with({ scheme: PREVIEW_SCHEME, query: "after" });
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
