/** Installing the bundled wheel into an environment of the extension's own. */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, readdir, rename, rm } from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const PYTHON = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";
const SUITABLE = "import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))";

/** The interpreter of that environment. The first of `pythons` that is recent enough makes it, once for each wheel. */
export async function installedPython(
  context: vscode.ExtensionContext,
  pythons: string[],
  log: vscode.LogOutputChannel,
): Promise<string> {
  const storage = context.globalStorageUri.fsPath;
  const wheel = await bundledWheel(context);
  const digest = createHash("sha256").update(await readFile(wheel));
  const home = path.join(storage, `server-${digest.digest("hex").slice(0, 12)}`);
  if (existsSync(path.join(home, PYTHON))) {
    return path.join(home, PYTHON);
  }
  await mkdir(storage, { recursive: true });

  const run = async (program: string, ...args: string[]): Promise<boolean> => {
    try {
      log.info((await promisify(execFile)(program, ["-I", ...args], { cwd: storage })).stdout);
      return true;
    } catch (error) {
      log.warn(String(error));
      return false;
    }
  };

  const options = { location: vscode.ProgressLocation.Notification, title: "Token Budget" };
  await vscode.window.withProgress(options, async (progress) => {
    progress.report({ message: "Looking for Python" });
    const python = await firstThat(pythons, (candidate) => run(candidate, "-c", SUITABLE));
    if (!python) {
      throw new Error(
        "it needs Python 3.11 or later, with venv. Install that, or name it in the setting tokenBudget.pythonPath.",
      );
    }
    progress.report({ message: "Installing the server (only this once)" });
    // It gets its name only when complete, so neither an interruption nor a second window meets half of one.
    const draft = await mkdtemp(path.join(storage, "draft-"));
    try {
      const pip = ["-m", "pip", "install", "--disable-pip-version-check", "--no-input", wheel];
      if (!(await run(python, "-m", "venv", draft)) || !(await run(path.join(draft, PYTHON), ...pip))) {
        throw new Error("pip could not install its dependencies. That needs the network once; the log has the cause.");
      }
      if (!existsSync(path.join(home, PYTHON))) {
        await removeEnvironments(storage);
        await rename(draft, home);
      }
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  });
  return path.join(home, PYTHON);
}

async function bundledWheel(context: vscode.ExtensionContext): Promise<string> {
  const folder = context.asAbsolutePath("bundled");
  const name = (existsSync(folder) ? await readdir(folder) : []).find((file) => file.endsWith(".whl"));
  if (!name) {
    throw new Error("token-budget is not on PATH. Install it, or name it in the setting tokenBudget.path.");
  }
  return path.join(folder, name);
}

async function firstThat(items: string[], passes: (item: string) => Promise<boolean>): Promise<string | undefined> {
  for (const item of items) {
    if (await passes(item)) {
      return item;
    }
  }
  return undefined;
}

/** Those of earlier versions, and one whose Python is gone. */
async function removeEnvironments(storage: string): Promise<void> {
  const names = (await readdir(storage)).filter((name) => name.startsWith("server-"));
  await Promise.allSettled(names.map((name) => rm(path.join(storage, name), { recursive: true })));
}
