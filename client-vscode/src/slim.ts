/** Slim for the active file: first a diff, then the change if the user wants it. */

import * as path from "node:path";
import * as vscode from "vscode";
import { inform } from "./messages";
import type { SlimPlan } from "./protocol";
import type { Server } from "./server";

export const PREVIEW_SCHEME = "token-budget-slim";

export class Slim implements vscode.TextDocumentContentProvider {
  private readonly previews = new Map<string, string>();
  private count = 0;

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.previews.get(uri.query);
  }

  async run(document = vscode.window.activeTextEditor?.document, target?: number): Promise<void> {
    if (document?.uri.scheme !== "file") {
      throw new Error("Open the skill, command or memory file that you want to slim.");
    }
    const request = { uri: document.uri.toString(), version: document.version, target };
    const plan = await this.server.ask<SlimPlan>("slim", request);
    const reason = plan.files[0]?.reason;
    if (!plan.references.length) {
      const text = reason ?? (target ? "Nothing here can move." : "This file is within its limit.");
      if (await inform(text, ...(target ? [] : ["Halve it anyway"]))) {
        await this.run(document, 50);
      }
      return;
    }
    const preview = document.uri.with({ scheme: PREVIEW_SCHEME, query: String(++this.count) });
    this.previews.set(preview.query, plan.text);
    await vscode.commands.executeCommand(
      "vscode.diff",
      document.uri,
      preview,
      `${path.basename(document.fileName)} ↔ slimmed`,
      { preview: false },
    );
    const accepted = await inform(`${plan.summary}. ${reason ?? ""}`, "Apply");
    const showsPreview = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff && input.modified.toString() === preview.toString();
    await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.filter(showsPreview)));
    this.previews.delete(preview.query);
    if (accepted) {
      await vscode.window.showTextDocument(document);
      await this.server.ask("slim", { ...request, write: true });
    }
  }
}
