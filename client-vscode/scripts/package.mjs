// Builds a .vsix that carries the server: as a wheel, or with --frozen as a program for this platform.
// It needs Python 3.11 or later; PYTHON names another than the one on PATH.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const windows = process.platform === "win32";
const target = process.argv.includes("--frozen") ? `${process.platform}-${process.arch}` : undefined;
const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

for (const folder of ["bundled", "build"]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}
copyFileSync("../LICENSE", "LICENSE");
copyFileSync("../docs/settings.schema.json", "bundled/settings.schema.json");

run(process.env.PYTHON ?? (windows ? "python" : "python3"), "-m", "venv", "build/venv");
const python = resolve("build/venv", windows ? "Scripts/python.exe" : "bin/python");
if (target) {
  run(python, "-m", "pip", "install", "--quiet", "..", "pyinstaller");
  // Rules and handlers are imported by name, which PyInstaller cannot follow by itself.
  const collect = ["token_budget", "ctok"].flatMap((name) => ["--collect-all", name]);
  const folders = ["--distpath", "bundled", "--workpath", "build", "--specpath", "build"];
  const entry = join("..", "server", "token_budget", "__main__.py");
  copyFileSync(entry, "build/entry.py");
  run(python, "-m", "PyInstaller", "--log-level=WARN", "--name=token-budget", ...collect, ...folders, "build/entry.py");
} else {
  run(python, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "bundled", "..");
}

await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});
await createVSIX({
  packagePath: target ? `token-budget-${target}.vsix` : "token-budget.vsix",
  target,
  dependencies: false,
  allowMissingRepository: true,
});
