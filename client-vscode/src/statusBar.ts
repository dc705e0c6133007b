/** The status-bar item, for the project of the active file. */

import * as vscode from "vscode";
import { reachLabel } from "./concise";
import { activeFiles, isOnlyFolder, nameOf, rootOf } from "./projects";
import type { AgentCost, Status, Work } from "./protocol";
import type { Server } from "./server";

const SCOPED_FILES = 4;
const NEXT_STEPS = {
  "tokenBudget.showReport": "Show the report",
  "tokenBudget.showOptimize": "Optimize",
  "tokenBudget.trimWithAgent": "Trim with an Agent",
};

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right, 100);
  private readonly statuses = new Map<string, Status>();
  private readonly listeners: vscode.Disposable[];
  private files = activeFiles();
  private readonly roots = new Map<string, string>(); // of those files, once the server has said
  private work: Work | undefined; // on the active file, if that brings scoped text
  private failure: string | undefined;

  constructor(private readonly ask: Server["about"]) {
    this.item.name = "Token Budget";
    const follow = (): void => {
      const before = String(this.files);
      this.files = activeFiles(this.files);
      if (String(this.files) !== before) {
        this.findRoots();
      }
    };
    this.listeners = [
      vscode.window.tabGroups.onDidChangeTabs(follow),
      vscode.window.tabGroups.onDidChangeTabGroups(follow),
      vscode.workspace.onDidOpenTextDocument(follow),
      vscode.workspace.onDidSaveTextDocument(() => void this.findWork()),
      vscode.window.onDidChangeWindowState(({ focused }) => void (focused && this.findWork())),
      vscode.workspace.onDidChangeWorkspaceFolders(({ removed }) => {
        removed.forEach((folder) => this.statuses.delete(folder.uri.toString()));
        this.findRoots();
      }),
    ];
  }

  /** For a command that writes: the active file, whose project the server finds, or with none the first folder. */
  get toChange(): string | undefined {
    if (this.files && !this.root && this.files.length !== 1) {
      throw new Error("It is not clear which project this tab shows. Open one of its files.");
    }
    return this.files?.[0]?.toString() ?? this.root;
  }

  /** The project for a command that only shows something: the one in the bar, or else a folder of the window. */
  get toShow(): string | undefined {
    const [file] = this.files ?? [];
    const folder = (file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0];
    return this.current?.rootUri ?? folder?.uri.toString() ?? this.toChange;
  }

  /** Undefined unless there is one project that the active tab can be from. */
  private get root(): string | undefined {
    const of = (file?: vscode.Uri): string | undefined =>
      this.roots.get(String(file)) ?? rootOf(file, this.statuses.keys());
    const roots = new Set(this.files?.map(of) ?? [of()]);
    return roots.size === 1 ? [...roots][0] : undefined;
  }

  private get current(): Status | undefined {
    const status = this.statuses.get(this.root ?? "");
    return status?.instructionFiles ? status : undefined;
  }

  update(status: Status): void {
    this.statuses.set(vscode.Uri.parse(status.rootUri).toString(), status);
    this.draw();
    void this.findWork();
  }

  forget(rootUri: string): void {
    this.statuses.delete(vscode.Uri.parse(rootUri).toString());
    this.draw();
  }

  reset(failure?: string): void {
    this.failure = failure;
    this.statuses.clear();
    this.findRoots();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  /** Only the server knows that a folder, such as a repository cloned into this one, is a project of its own. */
  private findRoots(): void {
    this.roots.clear();
    this.work = undefined;
    this.draw();
    void this.findWork();
    for (const file of this.files ?? []) {
      void this.ask<string>("root", file).then((root) => {
        if (root) {
          this.roots.set(String(file), vscode.Uri.parse(root).toString());
          this.draw();
        }
      });
    }
  }

  private async findWork(): Promise<void> {
    const file = this.files?.at(-1);
    const work = file && (await this.ask<Work>("work", file));
    if (String(file) === String(this.files?.at(-1)) && JSON.stringify(work) !== JSON.stringify(this.work)) {
      this.work = work;
      this.draw();
    }
  }

  /** Setting a command with arguments withdraws the last one, and a click that is under way would fail. */
  private onClick(command: string, rootUri: string): void {
    const last = this.item.command;
    if (typeof last !== "object" || last.command !== command || last.arguments?.[0] !== rootUri) {
      this.item.command = {
        title: "Switch concise mode",
        command,
        arguments: [rootUri],
      };
    }
  }

  private draw(): void {
    const { item, current: status } = this;
    if (this.failure) {
      item.text = "$(error) Token Budget";
      item.tooltip = `${this.failure} Click to restart it.`;
      item.command = "tokenBudget.restart";
      item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    } else if (status) {
      const [problem] = problemsOf(status);
      const state = `Concise ${status.concise ? "on" : "off"}${problem ? ` (${problem.label})` : ""}`;
      const cost = status.agents[0] ? ` · ${figure(status.agents[0])} tokens/turn` : "";
      const name = isOnlyFolder(status.rootUri) ? "" : `${nameOf(status.rootUri).replaceAll("$(", "\\$(")}: `;
      item.text = `$(${problem ? "warning" : status.concise ? "mute" : "unmute"}) ${name}${state}${cost}`;
      item.tooltip = tooltip(status, this.work);
      this.onClick(`tokenBudget.${status.concise ? "disable" : "enable"}Concise`, status.rootUri);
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
  const unsaved = status.unsavedFiles?.join(" and ") ?? status.memoryFile;
  return [
    ...(status.damage
      ? [
          {
            label: "damaged",
            text: `${status.damage}. Mend the markers by hand.`,
          },
        ]
      : []),
    ...(status.unsaved
      ? [
          {
            label: "unsaved",
            text: `Agents will not see this until you save ${unsaved}.`,
          },
        ]
      : []),
    ...status.unreachable.map((text) => ({ label: "unreachable", text })),
  ];
}

/** The status in sentences. */
export function describe(status: Status): string[] {
  const toggled = new Date(status.lastToggled ?? "");
  return [
    `Concise mode: ${status.concise ? "on" : "off"}`,
    `Project: ${nameOf(status.rootUri)}`,
    `Memory file: ${status.memoryFile}`,
    ...(status.lastToggled ? [`Last toggled: ${isNaN(+toggled) ? status.lastToggled : toggled.toLocaleString()}`] : []),
    ...status.agents.map((agent) => `${agent.name}: ${figure(agent)} tokens on every turn`),
    ...(status.agents.some((agent) => agent.atLeast) ? ["≥ means that a start-up hook may add more."] : []),
  ];
}

function describeWork({ file, agents, scopedFiles }: Work): string[] {
  const more = scopedFiles.length > SCOPED_FILES ? ` and ${String(scopedFiles.length - SCOPED_FILES)} more` : "";
  return [
    `While working on ${file}`,
    ...agents.map((agent) => `${agent.name}: ${figure(agent)} tokens on every turn`),
    `It brings ${scopedFiles.slice(0, SCOPED_FILES).join(", ")}${more}.`,
  ];
}

function tooltip(status: Status, work: Work | undefined): vscode.MarkdownString {
  const text = new vscode.MarkdownString("", true);
  const plain = (line: string): string => line.replace(/[!-/:-@[-`{-~]/g, "\\$&");
  const block = ([title = "", ...rest]: string[]): string => [`**${plain(title)}**`, ...rest.map(plain)].join("  \n");
  const costs = [describe(status), ...(work ? [describeWork(work)] : [])].map(block);
  const problems = problemsOf(status).map((problem) => `$(warning) ${plain(problem.text)}`);
  const reach = reachLabel(status);
  const mend = reach ? [`[${reach}](command:tokenBudget.reachAgents)`] : [];
  const about = "Concise mode tells agents not to narrate their work during slash commands.";
  const actions = `Click to turn it ${status.concise ? "off" : "on"}.`;
  const steps = Object.entries(NEXT_STEPS).map(([command, title]) => `[${title}](command:${command})`);
  text.value = [...costs, ...problems, ...mend, steps.join(" · "), "---", `${about}  \n${actions}`].join("\n\n");
  text.isTrusted = {
    enabledCommands: [...Object.keys(NEXT_STEPS), "tokenBudget.reachAgents"],
  };
  return text;
}
