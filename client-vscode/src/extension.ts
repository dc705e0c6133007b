/** A thin client: it starts the server and shows what that reports. */

import * as vscode from "vscode";
import { switchConcise } from "./concise";
import { complain, inform } from "./messages";
import type { Status } from "./protocol";
import { ReportPanel } from "./report";
import { Server, messageOf } from "./server";
import { PREVIEW_SCHEME, Slim } from "./slim";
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
    onCommand: (name, options) =>
      reported(() => (name === "concise" ? switchConcise(server, options) : server.ask(name, options))),
  });
  const report = new ReportPanel(server);
  const refreshReport = (): void => void report.refresh().catch((error: unknown) => log.warn(messageOf(error)));
  const slim = new Slim(server);
  const project = (): string | undefined => bar.current?.rootUri;

  const commands: Record<string, () => unknown> = {
    enableConcise: () => switchConcise(server, { state: "on", uri: project() }),
    disableConcise: () => switchConcise(server, { state: "off", uri: project() }),
    toggleConcise: () => switchConcise(server, { state: "toggle", uri: project() }),
    showStatus: async () => void inform(describe(await server.ask<Status>("concise", { uri: project() })).join(" · ")),
    showReport: () => report.show(project()),
    slimFile: () => slim.run(),
    restart: () => server.restart(),
    showLog: () => log.show(),
  };
  context.subscriptions.push(
    log,
    bar,
    report,
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tokenBudget.${name}`, () => reported(run)),
    ),
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, slim),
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
