/** Having the server edit files, and saying what it did, what is still to be saved, and how to take it back. */

import * as vscode from "vscode";
import { complain, inform } from "./messages";
import type { Outcome } from "./protocol";
import { messageOf, type Server } from "./server";

export async function carryOut(server: Server, command: string, request: object): Promise<void> {
  const outcome = await server.ask<Outcome | null>(command, { ...request, write: true, quiet: true });
  if (outcome?.message) {
    offer(server, outcome).catch((error: unknown) => complain(messageOf(error)));
  }
}

async function offer(server: Server, { message = "", unsaved, undo }: Outcome): Promise<void> {
  const choice = await inform(message, ...(unsaved.length ? ["Save"] : []), ...(undo ? ["Undo All"] : []));
  if (choice === "Save") {
    await Promise.all(unsaved.map((uri) => vscode.workspace.save(vscode.Uri.parse(uri))));
  } else if (choice && undo) {
    await carryOut(server, "undo", undo);
  }
}
