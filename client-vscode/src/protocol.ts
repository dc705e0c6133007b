/** What the server sends beyond standard LSP. */

export interface AgentCost {
  name: string;
  tokens: number;
  atLeast: boolean;
}

export interface Status {
  rootUri: string;
  concise: boolean;
  memoryFile: string;
  lastToggled: string | null;
  unsaved: boolean;
  agents: AgentCost[]; // the costliest first
  damage: string | null;
  unreachable: string[];
  instructionFiles: number;
}

export interface Report {
  html: string;
  rootUri: string;
}

export interface SlimPlan {
  summary: string;
  text: string;
  references: { path: string }[];
  files: { reason: string | null }[];
}
