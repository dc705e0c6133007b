/** Optimize: the ranked items, of which the user ticks some. */

import * as vscode from "vscode";
import { decide, isOpen } from "./decide";
import { inform } from "./messages";
import { carryOut } from "./outcome";
import type { Proposal } from "./preview";
import { withoutTab } from "./projects";
import type { Decision, Preview, Saving, Savings } from "./protocol";
import type { Server } from "./server";

const WHOLE_LIST = 10_000;

/** Undefined if there is nothing to pick from. */
export async function optimize(server: Server, uri: string | undefined): Promise<Proposal | undefined> {
  let list = await server.ask<Savings>("optimize", { uri, limit: WHOLE_LIST });
  let generated = false;
  if (list.in_generated_files) {
    const all = {
      label: "Also edit generated files",
      detail: "Their tool overwrites the edits at its next upgrade.",
    };
    const title = `${String(list.in_generated_files)} of the edits are in files that another tool generates`;
    const answer = await vscode.window.showQuickPick([{ label: "Leave generated files alone" }, all], { title });
    if (!answer) {
      return undefined;
    }
    generated = answer === all;
    list = generated
      ? await server.ask<Savings>("optimize", {
          uri,
          limit: WHOLE_LIST,
          generated,
        })
      : list;
  }
  if (!list.items.length) {
    void inform("Nothing here would lower the cost.");
    return undefined;
  }
  const automatic = list.items.filter((item) => item.automatic).map((item) => item.id);
  return new Optimization(server, list, new Set(automatic), {
    generated,
    isListed: true,
  });
}

/** One item that is decided, with no list around it. */
export async function optimizeOne(
  server: Server,
  uri: string | undefined,
  id: string,
  decision: Decision,
): Promise<Proposal> {
  const list = await server.ask<Savings>("optimize", { uri, only: [id] });
  const items = list.items.map((item) => ({
    ...item,
    ...decisionOf(decision),
  }));
  return new Optimization(server, { ...list, items }, new Set([id]), {
    generated: true,
    isListed: false,
  });
}

function decisionOf({ when, to, paths }: Decision): Decision {
  return { when, to, paths };
}

/** The figure by which an item is ranked. */
function savedBy({ per_turn, per_run, scoped = 0, work, average }: Saving): string {
  const said = (tokens: number, unit: string): string => `${tokens.toLocaleString("en")} a ${unit}`;
  if (typeof average === "number") {
    return said(average, "turn on average");
  }
  if (work && scoped > per_run) {
    return said(scoped, `turn in ${work}`);
  }
  return per_turn > per_run ? said(per_turn, "turn") : said(per_run, "run");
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
    return carryOut(this.server, "optimize", {
      ...this.plan(),
      saved: withoutTab(),
    });
  }

  /** An item's id changes with its text. Its tick and its decision pass to the one new item of that name. */
  private async listAgain(): Promise<void> {
    const request = {
      uri: this.list.rootUri,
      limit: WHOLE_LIST,
      generated: this.kind.generated,
    };
    const [list, ticked] = [await this.server.ask<Savings>("optimize", request), new Set<string>()];
    const fresh = list.items.filter((item) => !this.list.items.some(({ id }) => id === item.id));
    for (const old of this.list.items.filter(({ id }) => this.ticked.has(id))) {
      const alike = fresh.filter((item) => item.path === old.path && item.title === old.title);
      const item = list.items.find(({ id }) => id === old.id) ?? (alike.length === 1 ? alike[0] : undefined);
      if (item) {
        ticked.add(Object.assign(item, old.automatic ? {} : decisionOf(old)).id);
      }
    }
    [this.list, this.ticked] = [list, ticked];
  }

  choices(): vscode.TreeItem[] {
    return this.kind.isListed ? this.list.items.map((item) => this.row(item)) : [];
  }

  async tick(id: string, ticked: boolean): Promise<void> {
    const item = this.list.items.find((one) => one.id === id);
    this.ticked.delete(id);
    if (ticked && item && isOpen(item)) {
      await this.edit(id);
    } else if (ticked) {
      this.ticked.add(id);
    }
  }

  async edit(id: string): Promise<void> {
    const item = this.list.items.find((one) => one.id === id);
    const decision = item && (await decide(item, item.kind === "move"));
    if (item && decision && !isOpen(decision)) {
      Object.assign(item, decision);
      this.ticked.add(id);
    }
  }

  private plan(): object {
    const items = this.list.items
      .filter(({ id }) => this.ticked.has(id))
      .map(({ id, when, to, paths, needs_force }) => ({
        id,
        when,
        to,
        paths,
        apply: needs_force ? "force" : true,
      }));
    return { uri: this.list.rootUri, items };
  }

  private row(item: Saving): vscode.TreeItem {
    const row = new vscode.TreeItem(`${savedBy(item)} · ${item.title}`);
    row.tooltip = item.work ? `${item.title}. Saves ${item.saves ?? ""}.` : undefined;
    const condition = item.paths?.length ? `for ${item.paths.join(" ")}` : item.when;
    const place = vscode.Uri.joinPath(vscode.Uri.parse(this.list.rootUri), item.path);
    const selection = new vscode.Range(item.line - 1, 0, item.line - 1, 0);
    row.id = item.id;
    const question = this.ticked.has(item.id) ? "" : item.decision;
    row.description = [item.path, item.automatic ? "" : condition, question].filter(Boolean).join(" · ");
    row.checkboxState = this.ticked.has(item.id)
      ? vscode.TreeItemCheckboxState.Checked
      : vscode.TreeItemCheckboxState.Unchecked;
    row.contextValue = item.when === null ? "fixed" : "decidable";
    row.command = {
      title: "Open",
      command: "vscode.open",
      arguments: [place, { selection }],
    };
    return row;
  }
}
