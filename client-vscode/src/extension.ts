/** A thin client: it starts the server and shows what that reports. */

import * as vscode from "vscode";
import { switchConcise } from "./concise";
import { complain, inform } from "./messages";
import { optimize } from "./optimize";
import { PREVIEW_SCHEME, PreviewView, type Proposal } from "./preview";
import type { Status } from "./protocol";
import { codeAction, extract, saving, slim } from "./refactor";
import { ReportPanel } from "./report";
import { Server, messageOf } from "./server";
import { StatusBar, describe } from "./statusBar";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Token Budget", { log: true });
  const bar = new StatusBar();
  const server: Server = new Server(context, log, {
    onStatus: (status) => {
      const toggled = status.concise !== bar.current?.concise;
      bar.update(status);
      if (toggled) {
        refreshReport();
      }
    },
    onStart: () => bar.reset(),
    onFailure: (reason) => {
      bar.reset(reason);
      void complain(reason, "Restart", "Show Log").then((choice) =>
        choice === "Restart" ? server.restart() : choice && log.show(),
      );
    },
    onCommand: (name, options) => reported(() => onCommand(name, options)),
  });
  const report = new ReportPanel(server);
  const refreshReport = (): void => void report.refresh().catch((error: unknown) => log.warn(messageOf(error)));
  const changes = new PreviewView(reported);
  const propose = async (asked: Promise<Proposal | undefined>): Promise<void> => {
    const proposal = await asked;
    return proposal && changes.show(proposal);
  };
  const onCommand = (name: string, options: object): Promise<unknown> => {
    if (name === "apply" || "asks" in options) {
      return propose((name === "apply" ? codeAction : saving)(server, options));
    }
    return name === "concise" ? switchConcise(server, options) : server.ask(name, options);
  };
  const project = (): string | undefined => bar.current?.rootUri;

  const commands: Record<string, (row: vscode.TreeItem) => unknown> = {
    enableConcise: () => switchConcise(server, { state: "on", uri: project() }),
    disableConcise: () => switchConcise(server, { state: "off", uri: project() }),
    toggleConcise: () => switchConcise(server, { state: "toggle", uri: project() }),
    showStatus: async () => void inform(describe(await server.ask<Status>("concise", { uri: project() })).join(" · ")),
    showReport: () => report.show(project()),
    showOptimize: () => propose(optimize(server, project())),
    slimFile: () => propose(slim(server)),
    extractTo: () => propose(extract(server)),
    applyChanges: () => changes.apply(),
    compareChanges: () => changes.compareAll(),
    cancelChanges: () => changes.close(),
    editCondition: (row) => changes.edit(row),
    restart: () => server.restart(),
    showLog: () => log.show(),
  };
  context.subscriptions.push(
    log,
    bar,
    report,
    changes,
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tokenBudget.${name}`, (row: vscode.TreeItem) => reported(() => run(row))),
    ),
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, changes),
    vscode.workspace.onDidSaveTextDocument(refreshReport),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (["path", "pythonPath"].some((setting) => change.affectsConfiguration(`tokenBudget.${setting}`))) {
        void server.restart();
      }
    }),
  );
  running = server;
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

/** Shows a refusal in the server's own words. */
async function reported(work: () => unknown): Promise<unknown> {
  try {
    return await work();
  } catch (error) {
    void complain(messageOf(error));
    return undefined;
  }
}
