/** Switching concise mode. A file without unsaved work changes on disk, where no action on save can touch it. */

import * as vscode from "vscode";
import { warn } from "./messages";
import type { Status } from "./protocol";
import type { Server } from "./server";

export async function switchConcise(server: Server, options: object): Promise<Status> {
  const saved = vscode.workspace.textDocuments
    .filter(({ uri, isDirty }) => uri.scheme === "file" && !isDirty)
    .map(({ uri }) => uri.toString());
  const status = await server.ask<Status & { messages?: string[] }>("concise", { ...options, saved, quiet: true });
  // The status bar shows that it worked. Anything more that the server has to say deserves a notification.
  const remarks = [...(status.messages ?? []).filter((line) => !line.startsWith("✓")), ...status.unreachable];
  if (remarks.length) {
    warn(remarks.join(" "));
  }
  return status;
}
