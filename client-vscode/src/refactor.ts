/** Slim, Extract and code actions, as changes to preview. */

import * as vscode from "vscode";
import { decide } from "./decide";
import { inform } from "./messages";
import type { Proposal } from "./preview";
import type { Decision, Preview, SlimPlan } from "./protocol";
import type { Server } from "./server";

const MEMORY = /(?:^|\/)(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)[\w.]*\.md$|rules(?:\/|$)/;

function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    throw new Error("Open the skill, command or memory file that you want to change.");
  }
  return editor;
}

function proposal(server: Server, command: string, request: object, title: string, shown: Preview): Proposal {
  return {
    title,
    preview: () => Promise.resolve(shown),
    apply: () => server.ask(command, { ...request, write: true }),
  };
}

export async function slim(
  server: Server,
  document = activeEditor().document,
  target?: number,
): Promise<Proposal | undefined> {
  const request = { uri: document.uri.toString(), version: document.version, target };
  const plan = await server.ask<SlimPlan>("slim", request);
  if (plan.preview.length) {
    return proposal(server, "slim", request, "Slim", { ...plan, notes: [plan.summary, ...plan.notes] });
  }
  const within = plan.files[0]?.reason
    ? "No part of this file states a condition, so no move saves tokens."
    : "This file is within its limit.";
  const halve = await inform(target ? "Nothing here can move." : within, ...(target ? [] : ["Halve it anyway"]));
  return halve ? slim(server, document, 50) : undefined;
}

/** The selected lines, or with no selection the section around the cursor. */
export async function extract(server: Server): Promise<Proposal | undefined> {
  const { document, selection } = activeEditor();
  const decision = await decide({ when: "", to: "", paths: [] }, MEMORY.test(document.uri.path));
  if (!decision) {
    return undefined;
  }
  const last = selection.end.line + (selection.end.character ? 1 : 0);
  const lines = selection.isEmpty
    ? String(selection.start.line + 1)
    : `${String(selection.start.line + 1)}-${String(last)}`;
  const request = { uri: document.uri.toString(), version: document.version, lines, ...decision };
  try {
    return proposal(server, "extract", request, "Extract", await server.ask<Preview>("extract", request));
  } catch (error) {
    const [reason = "", wayOut] = (error as Error).message.split(" --force");
    if (wayOut === undefined) {
      throw error;
    }
    const forced = { ...request, force: true };
    const shown = await server.ask<Preview>("extract", forced);
    return proposal(server, "extract", forced, "Extract", {
      ...shown,
      warnings: [reason.replace("cannot", "should not")],
    });
  }
}

/** Slim and Isolate rewrite much, so they are shown first. Any other action is carried out at once. */
export async function codeAction(server: Server, request: { action?: string }): Promise<Proposal | undefined> {
  if (!/^(?:slim|isolate)/.test(request.action ?? "")) {
    await server.ask("apply", request);
    return undefined;
  }
  const shown = await server.ask<Preview>("apply", { ...request, preview: true });
  return proposal(server, "apply", request, shown.title ?? "", shown);
}

/** One item of Optimize, from the light bulb. */
export async function saving(
  server: Server,
  request: { asks?: boolean; items?: Decision[] },
): Promise<Proposal | undefined> {
  const [item] = request.items ?? [];
  const decision = item && request.asks ? await decide(item, false) : item;
  if (!decision) {
    return undefined;
  }
  const decided = { ...request, items: [{ ...item, ...decision }], write: false };
  return proposal(
    server,
    "optimize",
    decided,
    "Optimize",
    await server.ask<Preview>("optimize", { ...decided, preview: true }),
  );
}
