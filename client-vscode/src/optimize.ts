/** Optimize: the ranked items, of which the user ticks some. */

import * as vscode from "vscode";
import { decide, isOpen, overrules } from "./decide";
import { offerSteps } from "./messages";
import { isRecommended, rowsOf } from "./optimizeRows";
import { carryOut } from "./outcome";
import type { Choices, Proposal, TakeBack } from "./preview";
import { withoutTab } from "./projects";
import type { Decision, Preview, Saving, Savings } from "./protocol";
import { counted } from "./rows";
import type { Server } from "./server";
import { TRIM, trim } from "./trim";

const WHOLE_LIST = 10_000;
const TITLES_SHOWN = 3;

/** Undefined if there is nothing to pick from. */
export async function optimize(server: Server, uri: string | undefined): Promise<Proposal | undefined> {
  const own = await listOf(server, uri, false);
  const generated = own.in_generated_files ? await wantsGenerated(own.in_generated_files) : false;
  if (generated === undefined) {
    return undefined;
  }
  const list = generated ? await listOf(server, uri, true) : own;
  if (!list.items.length) {
    const errors = (list.errors ?? []).slice(0, 1).map(({ path, message }) => `${path}: ${message}`);
    const advice = "No edit of Token Budget's would lower the cost. An agent can go further, because it may reword.";
    offerSteps([...errors, advice].join(" "), { [TRIM]: () => trim(server, { uri }) });
    return undefined;
  }
  const recommended = list.items.filter(isRecommended).map((item) => item.id);
  return new Optimization(server, list, new Set(recommended), { generated, isListed: true });
}

function listOf(server: Server, uri: string | undefined, generated: boolean): Thenable<Savings> {
  const progress = { location: vscode.ProgressLocation.Window, title: "Token Budget: looking for savings" };
  return vscode.window.withProgress(progress, () => server.ask("optimize", { uri, limit: WHOLE_LIST, generated }));
}

/** Undefined if the user gives up. */
async function wantsGenerated(count: number): Promise<boolean | undefined> {
  const all = { label: "Also edit generated files", detail: "Their tool overwrites the edits at its next upgrade." };
  const title = `${counted(count, "edit")} would change files that another tool generates`;
  const answer = await vscode.window.showQuickPick([{ label: "Leave generated files alone" }, all], { title });
  return answer && answer === all;
}

/** One item that is decided, with no list around it. */
export async function optimizeOne(
  server: Server,
  uri: string | undefined,
  id: string,
  decision: Decision,
): Promise<Proposal | undefined> {
  const list = await server.ask<Savings>("optimize", { uri, only: [id] });
  const [item] = list.items;
  if (!item || !(await mayMove(item))) {
    return undefined;
  }
  Object.assign(item, decisionOf(decision));
  return new Optimization(server, list, new Set([id]), { generated: true, isListed: false });
}

function decisionOf({ when, to, paths }: Decision): Decision {
  return { when, to, paths };
}

async function mayMove({ needs_force, decision, rules = [] }: Saving): Promise<boolean> {
  return !needs_force || overrules({ reason: decision ?? "", rules });
}

class Optimization implements Proposal {
  readonly title = "Optimize";

  constructor(
    private readonly server: Server,
    private list: Savings,
    private ticked: Set<string>,
    private readonly kind: { generated: boolean; isListed: boolean },
  ) {}

  preview(): Promise<Preview> {
    const ask = (): Promise<Preview> => this.server.ask<Preview>("optimize", { ...this.plan(), preview: true });
    return ask().catch(() => this.listAgain().then(ask));
  }

  apply(): Promise<unknown> {
    return carryOut(this.server, "optimize", { ...this.plan(), saved: withoutTab() }, this.account());
  }

  choices(): Choices | undefined {
    return this.kind.isListed ? rowsOf(this.list, this.ticked) : undefined;
  }

  async tick(id: string, ticked: boolean): Promise<TakeBack | undefined> {
    const item = this.list.items.find((one) => one.id === id);
    if (!item || !ticked) {
      this.ticked.delete(id);
      return undefined;
    }
    return isRecommended(item) || item.when === null ? this.accept(item, item) : this.edit(id);
  }

  async edit(id: string): Promise<TakeBack | undefined> {
    const item = this.list.items.find((one) => one.id === id);
    const decision = item && (await decide(item, item.kind === "move"));
    if (!item || !decision || isOpen(decision) || !(this.ticked.has(id) || (await mayMove(item)))) {
      return undefined;
    }
    return this.accept(item, decision);
  }

  private accept(item: Saving, decision: Decision): TakeBack {
    const [before, wasTicked] = [decisionOf(item), this.ticked.has(item.id)];
    Object.assign(item, decisionOf(decision));
    this.ticked.add(item.id);
    return () => {
      Object.assign(this.list.items.find(({ id }) => id === item.id) ?? {}, before);
      if (!wasTicked) {
        this.ticked.delete(item.id);
      }
    };
  }

  private get picked(): Saving[] {
    return this.list.items.filter(({ id }) => this.ticked.has(id));
  }

  /** An item's id changes with its text. Its tick and its decision pass to the one new item of that name. */
  private async listAgain(): Promise<void> {
    const [list, ticked] = [await listOf(this.server, this.list.rootUri, this.kind.generated), new Set<string>()];
    const fresh = list.items.filter((item) => !this.list.items.some(({ id }) => id === item.id));
    for (const old of this.picked) {
      const alike = fresh.filter((item) => item.path === old.path && item.title === old.title);
      const item = list.items.find(({ id }) => id === old.id) ?? (alike.length === 1 ? alike[0] : undefined);
      if (item && (old.needs_force || !item.needs_force)) {
        ticked.add(Object.assign(item, old.automatic ? {} : decisionOf(old)).id);
      }
    }
    [this.list, this.ticked] = [list, ticked];
  }

  private plan(): object {
    const items = this.picked.map((item) => ({
      id: item.id,
      ...decisionOf(item),
      apply: item.needs_force ? "force" : true,
    }));
    return { uri: this.list.rootUri, items };
  }

  /** What was applied, and what was not. The server adds the saving. */
  private account(): string {
    const titles = this.picked.map(({ title }) => title);
    const named = titles.length > TITLES_SHOWN ? "" : `: ${titles.join("; ")}`;
    const left = this.kind.isListed ? this.list.items.length - titles.length : 0;
    const rest = left ? ` Not applied: ${counted(left, "unticked edit")}.` : "";
    return `Applied ${counted(titles.length, "edit")}${named}.${rest}`;
  }
}
