/** Finding the server: the configured path, then PATH, then the copy that this extension carries. */

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { installedPython } from "./install";

const EXE = process.platform === "win32" ? ".exe" : "";
const PYTHONS = ["python3.14", "python3.13", "python3.12", "python3", "python3.11", "python", "py"];

/** The command line of `token-budget`, to which a subcommand can be added. */
export async function locate(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string[]> {
  const frozen = context.asAbsolutePath(`bundled/token-budget/token-budget${EXE}`);
  const program = configured("path") ?? onPath("token-budget")[0] ?? (existsSync(frozen) ? frozen : undefined);
  if (program) {
    return [program];
  }
  const chosen = configured("pythonPath");
  const python = await installedPython(context, chosen ? [chosen] : PYTHONS.flatMap(onPath), log);
  return [python, "-I", "-m", "token_budget"];
}

export function isOnPath(): boolean {
  return onPath("token-budget").length > 0;
}

/** In an untrusted workspace, VS Code leaves the workspace's value of these settings out. */
function configured(setting: "path" | "pythonPath"): string | undefined {
  const value = vscode.workspace.getConfiguration("tokenBudget").get<string>(setting);
  if (!value) {
    return undefined;
  }
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const expanded = value.replace("${workspaceFolder}", () => folder).replace(/^~(?=[\\/])/, homedir);
  const program = /[\\/]/.test(expanded) ? path.resolve(folder, expanded) : onPath(expanded)[0];
  if (!program || !isProgram(program)) {
    throw new Error(`the setting tokenBudget.${setting} is “${value}”, which is not a program.`);
  }
  return isAllowed(program) ? program : undefined;
}

function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const file = name.endsWith(EXE) ? name : name + EXE;
  return folders.map((folder) => path.join(folder, file)).filter((found) => isProgram(found) && isAllowed(found));
}

function isAllowed(program: string): boolean {
  return vscode.workspace.isTrusted || !vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
