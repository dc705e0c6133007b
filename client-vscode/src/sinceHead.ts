/** What a file has lost since HEAD: the list, the old text beside the new, and Restore. */

import * as vscode from "vscode";
import { inform, forQuickPick } from "./messages";
import { carryOut } from "./outcome";
import type { Loss, Losses } from "./protocol";
import type { Server } from "./server";

export const TEXT_SCHEME = "token-budget-text";

const RESTORE = { iconPath: new vscode.ThemeIcon("discard"), tooltip: "Restore" };
const WHOLE_LIST = 10_000;

interface Row extends vscode.QuickPickItem {
  loss?: Loss;
}

export class SinceHead implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly texts = new Map<string, string>();
  private readonly chosen = new Map<string, Loss>(); // for each file, the entry that its comparison was opened for
  private readonly listeners = [
    vscode.window.tabGroups.onDidChangeTabs(() => this.offerRestore()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => this.offerRestore()),
  ];

  constructor(private readonly server: Server) {}

  async list(uri: string): Promise<void> {
    const losses = await this.server.ask<Losses>("sinceHead", { uri, quiet: true });
    if (!losses.items.length) {
      void inform(`${losses.path} has lost no statement since HEAD.`);
      return;
    }
    const { row, restores } = (await pick(losses)) ?? {};
    if (row?.loss && !restores) {
      await this.compare(uri, losses, row.loss);
    } else if (row) {
      await carryOut(this.server, "restore", { uri, only: row.loss ? [row.loss.id] : [] });
    }
  }

  /** The entry of the comparison that is on screen. */
  async restoreShown(): Promise<void> {
    const uri = compared() ?? "";
    const loss = this.chosen.get(uri);
    if (loss) {
      await carryOut(this.server, "restore", { uri, only: [loss.id] });
      this.chosen.delete(uri);
      this.offerRestore();
    }
  }

  /** What `token-budget verify` prints for a whole project. */
  async verify(uri: string | undefined): Promise<void> {
    const request = { uri, format: "text", detail: "full", limit: WHOLE_LIST };
    const { lines } = await this.server.ask<{ lines: string[] }>("verify", request);
    const page = vscode.Uri.from({ scheme: TEXT_SCHEME, path: "/Verify.txt" });
    await vscode.window.showTextDocument(this.publish(page, lines.join("\n")));
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "";
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private publish(uri: vscode.Uri, text: string): vscode.Uri {
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return uri;
  }

  private async compare(uri: string, { path, before }: Losses, loss: Loss): Promise<void> {
    const file = vscode.Uri.parse(uri);
    const old = this.publish(file.with({ scheme: TEXT_SCHEME }), before);
    const selection = new vscode.Range(loss.line_now - 1, 0, loss.line_now - 1, 0);
    this.chosen.set(file.toString(), loss);
    await vscode.commands.executeCommand("vscode.diff", old, file, `${path} (HEAD ↔ now)`, { selection });
    this.offerRestore();
    const left = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === old.toString());
    if (left) {
      left.selection = new vscode.Selection(loss.line - 1, 0, loss.end_line, 0);
    }
  }

  private offerRestore(): void {
    void vscode.commands.executeCommand("setContext", "tokenBudget.showsLoss", this.chosen.has(compared() ?? ""));
  }
}

/** The file that the active tab compares with its text at HEAD. */
function compared(): string | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isOurs = input instanceof vscode.TabInputTextDiff && input.original.scheme === TEXT_SCHEME;
  return isOurs ? input.modified.toString() : undefined;
}

function pick({ path, summary, items }: Losses): Promise<{ row: Row | undefined; restores: boolean } | undefined> {
  const list = vscode.window.createQuickPick<Row>();
  const rows = items.map((loss) => ({
    label: forQuickPick(loss.text),
    detail: forQuickPick(loss.detail),
    buttons: [RESTORE],
    loss,
  }));
  list.title = forQuickPick(`${path}: ${summary}`);
  list.placeholder = "Choose an entry to see the old text beside the new";
  list.matchOnDetail = true;
  list.items = [...rows, { label: "$(discard) Restore all" }];
  list.show();
  return new Promise<{ row: Row | undefined; restores: boolean } | undefined>((resolve) => {
    list.onDidAccept(() => resolve({ row: list.selectedItems[0], restores: false }));
    list.onDidTriggerItemButton(({ item }) => resolve({ row: item, restores: true }));
    list.onDidHide(() => resolve(undefined));
  }).finally(() => list.dispose());
}
