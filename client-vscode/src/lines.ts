/** Some lines of a document, which stay the same lines while the user types. They count from 1. */

import * as vscode from "vscode";

export class Lines implements vscode.Disposable {
  private readonly listener: vscode.Disposable;
  private isGone = false;

  constructor(
    private readonly uri: string,
    private first = 1,
    private last = first,
  ) {
    this.listener = vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document.uri.toString() === uri) {
        contentChanges.forEach((change) => this.follow(change));
      }
    });
  }

  /** The document as a request names it. */
  get document(): { uri: string; version: number | undefined } {
    const open = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === this.uri);
    return { uri: this.uri, version: open?.version };
  }

  get range(): [first: number, last: number] {
    if (this.isGone) {
      throw new Error("The line at which this edit started is gone. Cancel it, and choose the text again.");
    }
    return [this.first, this.last];
  }

  dispose(): void {
    this.listener.dispose();
  }

  private follow({ range, text }: vscode.TextDocumentContentChangeEvent): void {
    const added = text.split("\n").length - 1 - (range.end.line - range.start.line);
    const [first, last] = [new vscode.Position(this.first - 1, 0), new vscode.Position(this.last - 1, 0)];
    if (range.end.isBeforeOrEqual(first)) {
      this.first += added;
    } else if (range.start.isBeforeOrEqual(first) && !range.isSingleLine) {
      this.isGone = true;
    }
    const moved = range.end.isBeforeOrEqual(last) ? this.last + added : Math.min(this.last, range.start.line + 1);
    this.last = Math.max(this.first, moved);
  }
}
