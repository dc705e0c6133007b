/** A change that waits for Apply or Cancel: its choices and its files, in a view that stays on screen. */

import * as vscode from "vscode";
import { inform, messageOf, reported } from "./messages";
import type { ChangedFile, Preview } from "./protocol";
import { firstFew, group, remark, type Row } from "./rows";

export const PREVIEW_SCHEME = "token-budget-preview";
const VIEW = "tokenBudget.changes";
const PAUSE = 500; // milliseconds without typing, after which the preview is made again

/** The rows of a list to tick, by where they stand: under the totals, above the files, and at the end. */
export interface Choices {
  alerts: Row[];
  choices: Row[];
  closing: Row[];
}

/** Takes back a choice that the server has refused. */
export type TakeBack = () => void;

export interface Proposal {
  title: string;
  preview(): Promise<Preview>;
  apply(): Promise<unknown>;
  dispose?(): void;
  /** What the user may tick. */
  choices?(): Choices | undefined;
  tick?(id: string, ticked: boolean): Promise<TakeBack | undefined>;
  edit?(id: string): Promise<TakeBack | undefined>;
}

export class PreviewView implements vscode.TreeDataProvider<Row>, vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly rewritten = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.rewritten.event;
  private readonly view = vscode.window.createTreeView(VIEW, {
    treeDataProvider: this,
    manageCheckboxStateManually: true,
  });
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

  constructor() {
    this.view.onDidChangeCheckboxState(({ items }) =>
      reported(async () => {
        for (const [row, state] of items) {
          await this.tryOut(await this.proposal?.tick?.(row.id ?? "", state === vscode.TreeItemCheckboxState.Checked));
        }
      }),
    );
  }

  /** A list opens even if its first choices are refused, since the user can change them. */
  async show(proposal: Proposal): Promise<void> {
    await this.close();
    this.proposal = proposal;
    const isList = Boolean(proposal.choices?.());
    await (isList ? reported(() => this.refresh()) : this.refresh());
    await vscode.commands.executeCommand("setContext", "tokenBudget.hasProposal", isList ? "list" : "change");
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (!isList) {
      await this.compareAll();
    }
  }

  async edit(row: Row): Promise<void> {
    await this.tryOut(await this.proposal?.edit?.(row.id ?? ""));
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
      } else if (!seen?.length) {
        void inform("Nothing would change, so nothing was applied.");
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
    if (this.view.visible && !vscode.window.terminals.length) {
      await vscode.commands.executeCommand("workbench.action.closePanel"); // or it would start a terminal in our place
    }
    await vscode.commands.executeCommand("setContext", "tokenBudget.hasProposal", false);
  }

  async compareAll(): Promise<void> {
    await this.closeComparisons();
    if (vscode.window.tabGroups.activeTabGroup.activeTab?.isPreview) {
      await vscode.commands.executeCommand("workbench.action.keepEditor"); // or the comparison would take its place
    }
    const pairs = (this.shown?.preview ?? []).map((file) => [vscode.Uri.parse(file.uri), ...this.sides(file)]);
    await vscode.commands.executeCommand("vscode.changes", `Token Budget: ${this.proposal?.title ?? ""}`, pairs);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(parent?: Row): Row[] {
    if (parent) {
      return parent.children ?? [];
    }
    const { preview = [], warnings = [], notes = [], totals = [] } = this.shown ?? {};
    const { alerts = [], choices = [], closing = [] } = this.proposal?.choices?.() ?? {};
    const files = preview.map((file) => this.fileRow(file));
    return [
      ...(this.refusal
        ? [remark(this.refusal, "error")]
        : firstFew(
            "figure",
            totals.map((text) => remark(text, "dashboard")),
          )),
      ...alerts,
      ...warnings.map((text) => remark(text, "warning")),
      ...choices,
      group("files", `Files that change: ${String(files.length)}`, files),
      ...notes.filter((text) => !totals.includes(text)).map((text) => remark(text, "info")),
      ...closing,
    ];
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.shown?.preview.find((file) => this.sides(file)[1].toString() === uri.toString())?.text ?? "";
  }

  dispose(): void {
    this.view.dispose();
    this.typing.dispose();
  }

  /** A choice that cannot be carried out is refused at once, and the list stays as it was. */
  private async tryOut(takeBack: TakeBack | undefined): Promise<void> {
    try {
      await this.refresh();
    } catch (error) {
      takeBack?.();
      await (takeBack && this.refresh());
      throw error;
    }
  }

  private async refresh(): Promise<void> {
    const [proposal, turn] = [this.proposal, ++this.turn];
    clearTimeout(this.pause);
    try {
      const preview = await vscode.window.withProgress({ location: { viewId: VIEW } }, async () => proposal?.preview());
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
    row.command = {
      title: "Compare",
      command: "vscode.diff",
      arguments: [...this.sides(file), file.path, { preview: false }],
    };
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
