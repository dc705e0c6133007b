/** Slim, Extract and code actions, as changes to preview. */

import * as vscode from "vscode";
import { decide, overrules } from "./decide";
import { Lines } from "./lines";
import { offerSteps } from "./messages";
import { optimizeOne } from "./optimize";
import { carryOut } from "./outcome";
import type { Proposal } from "./preview";
import type { Decision, Objection, Preview, SlimPlan } from "./protocol";
import type { Server } from "./server";
import { TRIM, trim } from "./trim";

const MEMORY = /(?:^|\/)(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)[\w.]*\.md$|rules(?:\/|$)/;

export function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    throw new Error("Open the skill, command or memory file that you want to change.");
  }
  return editor;
}

/** `request` is asked for each preview, so that one is made from the same answers and the text as it is now. */
function proposal<T extends Preview>(
  server: Server,
  command: string,
  title: string,
  lines: Lines,
  request: () => object,
  adjust: (shown: T) => Preview = (shown) => shown,
): Proposal {
  let previewed = {};
  return {
    title,
    preview: async () => {
      previewed = { ...request(), ...lines.document };
      return adjust(await server.ask<T>(command, { ...previewed, preview: true }));
    },
    apply: () => carryOut(server, command, previewed),
    dispose: () => lines.dispose(),
  };
}

/** `propose` shows what a button in the message leads to. */
export async function slim(
  server: Server,
  propose: (asked: Promise<Proposal | undefined>) => unknown,
  document = activeEditor().document,
  target?: number,
): Promise<Proposal | undefined> {
  const uri = document.uri.toString();
  const plan = await server.ask<SlimPlan>("slim", { uri, target });
  if (plan.preview.length) {
    const withSummary = (shown: SlimPlan): Preview => ({ ...shown, totals: [shown.summary] });
    return proposal(server, "slim", "Slim", new Lines(uri), () => ({ target }), withSummary);
  }
  const reason = plan.files[0]?.reason;
  offerSteps(reason ? `Slim can move nothing more. ${reason}` : "This file is within its limit.", {
    [TRIM]: () => trim(server, { uri, file: uri }),
    ...(target ? {} : { "Halve it anyway": () => propose(slim(server, propose, document, 50)) }),
  });
  return undefined;
}

/** The selected lines, or with no selection the section around the cursor. */
export async function extract(server: Server): Promise<Proposal | undefined> {
  const { document, selection } = activeEditor();
  const decision = await decide({ when: "", to: "", paths: [] }, MEMORY.test(document.uri.path));
  if (!decision) {
    return undefined;
  }
  const uri = document.uri.toString();
  const [first, last] = [selection.start.line + 1, selection.end.line + (selection.end.character ? 1 : 0)];
  const named = (range: number[]): object => ({ lines: range.slice(0, selection.isEmpty ? 1 : 2).join("-") });
  const objection = await objectionTo(server, { uri, ...named([first, last]), ...decision });
  if (objection && !(await overrules(objection))) {
    return undefined;
  }
  const lines = new Lines(uri, first, Math.max(first, last));
  const request = (): object => ({ ...named(lines.range), ...decision, force: Boolean(objection) });
  return proposal(server, "extract", "Extract", lines, request, (shown) => ({
    ...shown,
    warnings: [...(objection ? [objection.reason] : []), ...shown.warnings],
  }));
}

/** Why an extraction ought not to be made. One that cannot be made at all is an error. */
async function objectionTo(server: Server, request: object): Promise<Objection | undefined> {
  try {
    await server.ask("extract", request);
    return undefined;
  } catch (error) {
    const objection = (error as { data?: { objection?: Objection } }).data?.objection;
    if (!objection) {
      throw error;
    }
    return objection;
  }
}

/** Slim and Isolate rewrite much, so they are shown first. Any other action is carried out at once. */
export async function codeAction(
  server: Server,
  request: { action?: string; uri?: string; at?: number[] },
): Promise<Proposal | undefined> {
  if (!/^(?:slim|isolate)/.test(request.action ?? "")) {
    await carryOut(server, "apply", request);
    return undefined;
  }
  const { title = "" } = await server.ask<Preview>("apply", { ...request, preview: true });
  const [first, column, last, endColumn] = request.at ?? [];
  const lines = new Lines(request.uri ?? "", first, last);
  return proposal(server, "apply", title, lines, () => ({
    ...request,
    at: [lines.range[0], column, lines.range[1], endColumn],
  }));
}

/** One item of Optimize, from the light bulb. */
export async function saving(
  server: Server,
  request: { uri?: string; asks?: boolean; items?: (Decision & { id: string })[] },
): Promise<Proposal | undefined> {
  const [item] = request.items ?? [];
  const decision = item && request.asks ? await decide(item, false) : item;
  return item && decision && optimizeOne(server, request.uri, item.id, decision);
}
