/** Having the server edit files, and saying what it did, what is still to be saved, and how to take it back. */

import * as vscode from "vscode";
import { offerSteps } from "./messages";
import type { Outcome } from "./protocol";
import type { Server } from "./server";

/** `lead` comes before the server's own words. */
export async function carryOut(server: Server, command: string, request: object, lead?: string): Promise<void> {
  const outcome = await server.ask<Outcome | null>(command, { ...request, write: true, quiet: true });
  const { message, unsaved = [], undo } = outcome ?? {};
  const save = (): Promise<unknown> => Promise.all(unsaved.map((uri) => vscode.workspace.save(vscode.Uri.parse(uri))));
  if (lead || message) {
    offerSteps([lead, message].filter(Boolean).join(" "), {
      ...(unsaved.length ? { Save: save } : {}),
      ...(undo ? { "Undo All": () => carryOut(server, "undo", undo) } : {}),
    });
  }
}
