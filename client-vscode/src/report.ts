/** The report in a panel. The server makes the page; a click in it opens the place. */

import * as vscode from "vscode";
import type { Report } from "./protocol";
import type { Server } from "./server";

export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private rootUri = "";

  constructor(private readonly server: Server) {}

  async show(uri: string | undefined): Promise<void> {
    const progress = { location: vscode.ProgressLocation.Window, title: "Token Budget: making the report" };
    const report = await vscode.window.withProgress(progress, () => this.server.ask<Report>("report", { uri }));
    this.rootUri = report.rootUri;
    this.panel ??= this.create();
    this.panel.webview.html = report.html;
    this.panel.reveal();
  }

  /** Keeps an open report true to the files. */
  async refresh(): Promise<void> {
    if (this.panel) {
      const { html } = await this.server.ask<Report>("report", { uri: this.rootUri });
      if (this.panel && this.panel.webview.html !== html) {
        this.panel.webview.html = html;
      }
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("tokenBudget", "Token Budget", vscode.ViewColumn.Beside, options);
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage(({ path, line }: { path: string; line: number }) =>
      vscode.window.showTextDocument(vscode.Uri.joinPath(vscode.Uri.parse(this.rootUri), path), {
        selection: new vscode.Range(line - 1, 0, line - 1, 0),
        viewColumn: panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One,
      }),
    );
    return panel;
  }
}
