/** A thin client: it starts the server and shows what that reports. */

import * as vscode from "vscode";
import { switchConcise } from "./concise";
import { complain, inform, reported } from "./messages";
import { optimize } from "./optimize";
import { carryOut } from "./outcome";
import { PREVIEW_SCHEME, PreviewView, type Proposal } from "./preview";
import type { Status } from "./protocol";
import { activeEditor, codeAction, extract, saving, slim } from "./refactor";
import { REPORT_VIEW, ReportPanel } from "./report";
import { Server } from "./server";
import { SinceHead, TEXT_SCHEME } from "./sinceHead";
import { StatusBar, describe } from "./statusBar";
import { chooseAndTrim, trim, trimAsQuickFix } from "./trim";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Token Budget", { log: true });
  const bar: StatusBar = new StatusBar((what, file) => server.about(what, file));
  const server: Server = new Server(context, log, {
    onStatus: (status) => bar.update(status),
    onProjectClosed: (rootUri) => bar.forget(rootUri),
    onReportStale: (rootUri) => report.outdate(rootUri),
    onStart: () => {
      bar.reset();
      report.outdate();
    },
    onFailure: (reason) => {
      bar.reset(reason);
      void complain(reason, "Restart", "Show Log").then((choice) =>
        choice === "Restart" ? server.restart() : choice && log.show(),
      );
    },
    onCommand: (name, options) => reported(() => onCommand(name, options)),
  });
  const report = new ReportPanel(server, context.workspaceState, {
    optimize: (uri) => propose(optimize(server, uri)),
    trim: (uri) => trim(server, { uri }),
  });
  const changes = new PreviewView();
  const sinceHead = new SinceHead(server);
  const propose = async (asked: Promise<Proposal | undefined>): Promise<void> => {
    const proposal = await asked;
    return proposal && changes.show(proposal);
  };
  const onCommand = (name: string, options: { uri?: string }): Promise<unknown> => {
    if (name === "apply" || "asks" in options) {
      return propose((name === "apply" ? codeAction : saving)(server, options));
    }
    if (name === "sinceHead") {
      return sinceHead.list(options.uri ?? "");
    }
    if (name === "undo" || name === "restore") {
      return carryOut(server, name, options);
    }
    return name === "concise" ? switchConcise(server, options) : server.ask(name, options);
  };
  // The status bar passes the project that it names. From the palette there is no argument.
  const target = (named: unknown): string | undefined => (typeof named === "string" ? named : bar.toChange);

  const commands: Record<string, (argument: unknown) => unknown> = {
    enableConcise: (named) => switchConcise(server, { state: "on", uri: target(named) }),
    disableConcise: (named) => switchConcise(server, { state: "off", uri: target(named) }),
    toggleConcise: (named) => switchConcise(server, { state: "toggle", uri: target(named) }),
    reachAgents: (named) => switchConcise(server, { reach: true, uri: target(named) }),
    showStatus: async () => void inform(describe(await server.ask<Status>("concise", { uri: bar.toShow })).join(" · ")),
    showReport: () => report.show(bar.toShow),
    showOptimize: () => propose(optimize(server, bar.toShow)),
    trimWithAgent: (named) =>
      typeof named === "string" ? trim(server, { uri: named }) : chooseAndTrim(server, bar.toShow),
    slimFile: () => propose(slim(server, propose)),
    extractTo: () => propose(extract(server)),
    showVerify: () => sinceHead.verify(bar.toShow),
    showLost: () => sinceHead.list(activeEditor().document.uri.toString()),
    restoreShown: () => sinceHead.restoreShown(),
    undoEdit: () => carryOut(server, "undo", { uri: bar.toChange }),
    applyChanges: () => changes.apply(),
    compareChanges: () => changes.compareAll(),
    cancelChanges: () => changes.close(),
    editCondition: (row) => changes.edit(row as vscode.TreeItem),
    restart: () => server.restart(),
    showLog: () => log.show(),
  };
  context.subscriptions.push(
    log,
    bar,
    report,
    changes,
    sinceHead,
    trimAsQuickFix(),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tokenBudget.${name}`, (argument: unknown) => reported(() => run(argument))),
    ),
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, changes),
    vscode.workspace.registerTextDocumentContentProvider(TEXT_SCHEME, sinceHead),
    vscode.window.registerWebviewPanelSerializer(REPORT_VIEW, report),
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
