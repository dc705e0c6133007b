/** The status-bar item, for the project of the active file. */

import * as vscode from "vscode";
import type { AgentCost, Status } from "./protocol";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  private readonly statuses = new Map<string, Status>();
  private readonly listeners: vscode.Disposable[];
  private activeFile = vscode.window.activeTextEditor?.document.uri;
  private failure: string | undefined;

  constructor() {
    this.item.name = "Token Budget";
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        if (editor?.document.uri.scheme === "file") {
          this.activeFile = editor.document.uri;
          this.draw();
        }
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(({ removed }) => {
        removed.forEach((folder) => this.statuses.delete(folder.uri.toString()));
        this.draw();
      }),
    ];
  }

  /** That of the innermost project around the active file, or else of the first folder. */
  get current(): Status | undefined {
    const file = `${this.activeFile?.toString() ?? ""}/`;
    const around = [...this.statuses.keys()].filter((root) => file.startsWith(`${root}/`));
    const root = around.sort().at(-1) ?? vscode.workspace.workspaceFolders?.[0]?.uri.toString();
    return this.statuses.get(root ?? "");
  }

  update(status: Status): void {
    this.statuses.set(vscode.Uri.parse(status.rootUri).toString(), status);
    this.draw();
  }

  reset(failure?: string): void {
    this.failure = failure;
    this.statuses.clear();
    this.draw();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private draw(): void {
    const { item, current: status } = this;
    if (this.failure) {
      item.text = "$(error) Token Budget";
      item.tooltip = `${this.failure} Click to restart it.`;
      item.command = "tokenBudget.restart";
      item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    } else if (status?.instructionFiles) {
      const [problem] = problemsOf(status);
      const state = `Concise ${status.concise ? "on" : "off"}${problem ? ` (${problem.label})` : ""}`;
      const cost = status.agents[0] ? ` · ${figure(status.agents[0])} tokens/turn` : "";
      item.text = `$(${problem ? "warning" : status.concise ? "mute" : "unmute"}) ${state}${cost}`;
      item.tooltip = tooltip(status);
      item.command = "tokenBudget.toggleConcise";
      item.backgroundColor = problem && new vscode.ThemeColor("statusBarItem.warningBackground");
    } else {
      item.hide();
      return;
    }
    item.show();
  }
}

function figure(agent: AgentCost): string {
  return (agent.atLeast ? "≥" : "") + agent.tokens.toLocaleString("en-US");
}

function problemsOf(status: Status): { label: string; text: string }[] {
  return [
    ...(status.damage ? [{ label: "damaged", text: `${status.damage}. Mend the markers by hand.` }] : []),
    ...(status.unsaved
      ? [{ label: "unsaved", text: `Agents will not see this until you save ${status.memoryFile}.` }]
      : []),
    ...status.unreachable.map((text) => ({ label: "unreachable", text })),
  ];
}

/** The status in sentences. */
export function describe(status: Status): string[] {
  const toggled = new Date(status.lastToggled ?? "");
  return [
    `Concise mode: ${status.concise ? "on" : "off"}`,
    `Memory file: ${status.memoryFile}`,
    ...(status.lastToggled ? [`Last toggled: ${isNaN(+toggled) ? status.lastToggled : toggled.toLocaleString()}`] : []),
    ...status.agents.map((agent) => `${agent.name}: ${figure(agent)} tokens on every turn`),
  ];
}

function tooltip(status: Status): vscode.MarkdownString {
  const text = new vscode.MarkdownString("", true);
  const plain = (line: string): string => line.replace(/[!-/:-@[-`{-~]/g, "\\$&");
  const [state = "", ...rest] = describe(status).map(plain);
  const problems = problemsOf(status).map((problem) => `$(warning) ${plain(problem.text)}`);
  const actions = `Click to turn it ${status.concise ? "off" : "on"} · [Show the report](command:tokenBudget.showReport)`;
  text.value = [[`**${state}**`, ...rest].join("  \n"), ...problems, "---", actions].join("\n\n");
  text.isTrusted = { enabledCommands: ["tokenBudget.showReport"] };
  return text;
}
