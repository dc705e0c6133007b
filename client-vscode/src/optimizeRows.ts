/** How Optimize's list looks in the panel. */

import * as vscode from "vscode";
import type { Choices } from "./preview";
import type { Saving, Savings } from "./protocol";
import { counted, firstFew, group, opening, remark, type Row } from "./rows";
import { TRIM_COMMAND } from "./trim";

export function isRecommended(item: Saving): boolean {
  return item.recommended ?? item.automatic;
}

export function rowsOf(list: Savings, ticked: ReadonlySet<string>): Choices {
  const part = (title: string, description: string, items: Saving[]): Row[] => {
    const rows = items.map((item) => itemRow(list.rootUri, item, ticked.has(item.id)));
    return items.length ? [{ ...group(title, `${title}: ${String(items.length)}`, rows), description }] : [];
  };
  const others = list.items.filter((item) => !isRecommended(item));
  const trim = { ...TRIM_COMMAND, arguments: [list.rootUri] };
  return {
    alerts: [...firstFew("error", errorRows(list)), ...onTicked(list.items.filter(({ id }) => ticked.has(id)))],
    choices: [
      ...part("Recommended", "ready to apply", list.items.filter(isRecommended)),
      ...part("For you to judge", "tick one only if some work can do without its text", others),
    ],
    closing: [
      ...[list.common_text, list.note].flatMap((text) => (text ? [remark(text, "info")] : [])),
      { ...remark(trim.title, "sparkle"), description: "for a deeper trim, which rewords and deletes", command: trim },
    ],
  };
}

function errorRows({ errors = [], rootUri }: Savings): Row[] {
  return errors.map(({ path, line, message }) => ({
    ...remark(`${path}:${String(line)}: ${message}`, "error"),
    command: opening(rootUri, path, line),
  }));
}

/** No text that ought to stay moves unannounced, even if its edit is recommended. */
function onTicked(ticked: Saving[]): Row[] {
  if (!ticked.length) {
    return [remark("Nothing is ticked. Tick an edit to see what it saves, or trim with an agent.", "info")];
  }
  const rules = ticked.flatMap(({ rules = [] }) => rules).length;
  const text = `The ticked edits take along ${counted(rules, "standing rule")}. Unfold an edit to see its rules.`;
  return rules ? [remark(text, "warning")] : [];
}

function itemRow(rootUri: string, item: Saving, isTicked: boolean): Row {
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const { rules = [], copies = [] } = item;
  const label = `${savedBy(item)} · ${item.title}`;
  const why = isRecommended(item) ? item.evidence : item.decision;
  const facts = [
    item.path,
    item.clears_error && "clears the error",
    isTicked && !item.automatic && (item.paths?.length ? `for ${item.paths.join(" ")}` : item.when),
    rules.length && `takes along ${counted(rules.length, "standing rule")}`,
    !isTicked && why,
  ];
  const children = [
    ...rules.map((rule) => ({
      ...remark(`Line ${rule}`, "law"),
      command: opening(rootUri, item.path, parseInt(rule)),
    })),
    ...copies.map((path) => remark(`Also in ${path}`, "files")),
  ];
  return {
    ...(children.length ? group(item.id, label, children, { isFolded: true }) : { id: item.id, label }),
    description: facts.filter(Boolean).join(" · "),
    tooltip: [`${item.title}.`, item.saves && `Saves ${item.saves}.`, why].filter(Boolean).join(" "),
    checkboxState: isTicked ? Checked : Unchecked,
    contextValue: item.when === null ? "fixed" : "decidable",
    command: opening(rootUri, item.path, item.line),
  };
}

/** The figure by which an item is ranked. */
function savedBy({ per_turn, per_run, scoped = 0, work, average }: Saving): string {
  const said = (tokens: number, unit: string): string => `${counted(tokens, "token")} a ${unit}`;
  if (typeof average === "number") {
    return said(average, "turn on average");
  }
  if (work && scoped > per_run) {
    return said(scoped, `turn in ${work}`);
  }
  return per_turn > per_run ? said(per_turn, "turn") : said(per_run, "run");
}
