/** Switching concise mode. A file without unsaved work changes on disk, where no action on save can touch it. */

import * as vscode from "vscode";
import { complain, messageOf, warn } from "./messages";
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
    offerReach(server, status, remarks.join(" ")).catch((error: unknown) => complain(messageOf(error)));
  }
  return status;
}

/** The words on the button that gets the block to the agents that will not see it. */
export function reachLabel({ unreachedAgents: names = [] }: Status): string | undefined {
  return names.length ? `Make it reach ${names.length > 2 ? "every agent" : names.join(" and ")}` : undefined;
}

async function offerReach(server: Server, status: Status, warning: string): Promise<void> {
  const label = reachLabel(status);
  if (await warn(warning, ...(label ? [label] : []))) {
    await switchConcise(server, { reach: true, uri: status.rootUri });
  }
}
