/** What the server sends beyond standard LSP. */

export interface AgentCost {
  name: string;
  tokens: number;
  atLeast: boolean;
}

/** What each turn costs while an agent works on one file. */
export interface Work {
  file: string;
  agents: AgentCost[];
  scopedFiles: string[];
}

export interface Root {
  rootUri: string;
}

export interface Status extends Root {
  concise: boolean;
  memoryFile: string;
  lastToggled: string | null;
  unsaved: boolean;
  unsavedFiles?: string[];
  agents: AgentCost[]; // the costliest first
  damage: string | null;
  unreachable: string[];
  unreachedAgents?: string[]; // an older server on PATH sends none, and cannot mend it
  instructionFiles: number;
}

export interface Report {
  html: string;
  rootUri: string;
}

export interface ChangedFile {
  path: string;
  uri: string;
  text: string;
  isNew: boolean;
}

/** The files as a change would leave them. */
export interface Preview {
  preview: ChangedFile[];
  warnings: string[];
  notes: string[];
  totals?: string[]; // the figures before and after, which are among the notes too
  title?: string;
}

/** What an edit has done. An older server on PATH sends no message. */
export interface Outcome {
  message?: string;
  unsaved: string[];
  undo: object | null; // the request that takes all of it back
}

/** A statement that is gone, weakened or unreachable. Its lines are those at HEAD. */
export interface Loss {
  id: string;
  text: string;
  detail: string;
  line: number;
  end_line: number;
  line_now: number;
}

export interface Losses {
  path: string;
  summary: string;
  before: string; // the file's text at HEAD
  items: Loss[];
}

export interface SlimPlan extends Preview {
  summary: string;
  files: { reason: string | null }[];
}

/** When some text is read, and where it goes. */
export interface Decision {
  when: string | null;
  to: string | null;
  paths: string[] | null;
}

export interface Saving extends Decision {
  id: string;
  kind: string;
  path: string;
  line: number;
  title: string;
  per_turn: number;
  per_run: number;
  scoped?: number; // an older server on PATH sends none of these four
  work?: string | null;
  average?: number | null;
  saves?: string;
  automatic: boolean;
  decision: string | null;
  needs_force: boolean;
  recommended?: boolean; // nor any of these five
  evidence?: string | null;
  clears_error?: boolean;
  rules?: string[]; // the standing rules that it takes along, each after its line's number
  copies?: string[];
}

/** The data of a refusal that `force` overrules. */
export interface Objection {
  reason: string;
  rules: string[];
}

export interface Savings {
  items: Saving[];
  in_generated_files: number;
  errors?: { path: string; line: number; message: string }[];
  common_text?: string | null;
  note?: string | null;
  rootUri: string;
}
