/** The report in a panel. The server makes the page and says when it is out of date; a click in it opens the place. */

import * as vscode from "vscode";
import { messageOf, reported } from "./messages";
import { isSame, nameOf } from "./projects";
import type { Report } from "./protocol";
import type { Server } from "./server";

export const REPORT_VIEW = "tokenBudget";

const ROOT_KEY = "reportRoot";
const OPTIONS = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };

type Button = "optimize" | "trim";
type Click = { path: string; line: number } | Partial<Record<Button, true>>;

export class ReportPanel implements vscode.Disposable, vscode.WebviewPanelSerializer {
  private panel: vscode.WebviewPanel | undefined;
  private rootUri: string | undefined;
  private isStale = false;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
    private readonly buttons: Record<Button, (rootUri: string | undefined) => unknown>,
  ) {
    this.rootUri = memory.get<string>(ROOT_KEY);
  }

  async show(uri: string | undefined): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Window, title: "Token Budget: making the report" };
    const report = await vscode.window.withProgress(progress, () => this.ask(uri));
    if (!this.panel) {
      this.adopt(vscode.window.createWebviewPanel(REPORT_VIEW, "Token Budget", vscode.ViewColumn.Beside, OPTIONS));
    }
    this.isStale = false;
    this.draw(report);
    this.panel?.reveal();
  }

  /** After a reload of the window. VS Code restores a hidden tab only once it is shown. */
  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    if (this.panel) {
      panel.dispose();
      this.panel.reveal();
    } else {
      panel.webview.options = OPTIONS;
      panel.webview.html = notice("Making the report…");
      this.adopt(panel);
      this.outdate();
    }
    return Promise.resolve();
  }

  /** For one project, or whichever it shows. A hidden report waits until it is shown. */
  outdate(rootUri?: string): void {
    if (!rootUri || isSame(rootUri, this.rootUri ?? rootUri)) {
      this.isStale = true;
      void this.refresh();
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private ask(uri: string | undefined): Promise<Report> {
    return this.server.ask<Report>("report", { uri, follow: true });
  }

  private async refresh(): Promise<void> {
    if (!this.isStale || !this.panel?.visible) {
      return;
    }
    this.isStale = false;
    const { rootUri = "" } = this;
    const report = await this.ask(rootUri).catch((error: unknown) => ({ rootUri, html: notice(messageOf(error)) }));
    if (rootUri === (this.rootUri ?? "")) {
      this.draw(report);
    }
  }

  private draw({ html, rootUri }: Report): void {
    this.rootUri = rootUri;
    void this.memory.update(ROOT_KEY, rootUri);
    if (this.panel) {
      this.panel.title = `Token Budget: ${nameOf(rootUri)}`;
      this.panel.webview.html = html;
    }
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.onDidDispose(() => (this.panel = undefined));
    panel.onDidChangeViewState(() => this.refresh());
    panel.webview.onDidReceiveMessage((click: Click) =>
      "path" in click
        ? vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.Uri.parse(this.rootUri ?? ""), click.path), {
            selection: new vscode.Range(click.line - 1, 0, click.line - 1, 0),
            viewColumn: panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One,
          })
        : reported(() => this.buttons[click.trim ? "trim" : "optimize"](this.rootUri)),
    );
  }
}

function notice(text: string): string {
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
  return `<!doctype html>${policy}<p>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</p>`;
}
