/** Switching concise mode. Agents read the disk, so the memory file is saved unless it held unsaved work. */

import * as vscode from "vscode";
import { warn } from "./messages";
import type { Status } from "./protocol";
import type { Server } from "./server";

export async function switchConcise(server: Server, options: object): Promise<Status> {
  const clean = vscode.workspace.textDocuments.filter((document) => !document.isDirty);
  const status = await server.ask<Status & { messages?: string[]; changed?: string[] }>("concise", {
    ...options,
    quiet: true,
  });
  const changed = new Set(status.changed?.map((uri) => vscode.Uri.parse(uri).toString()));
  for (const document of clean.filter(({ uri, isDirty }) => isDirty && changed.has(uri.toString()))) {
    await document.save();
  }
  // The status bar shows that it worked. Anything more that the server has to say deserves a notification.
  const remarks = [...(status.messages ?? []).filter((line) => !line.startsWith("✓")), ...status.unreachable];
  if (remarks.length) {
    warn(remarks.join(" "));
  }
  return status;
}
