/** VS Code does not notice that the file behind a link has changed, and would refuse to save that tab. */

import * as vscode from "vscode";
import { isSame } from "./projects";

const KEEP_ACTIVE_GROUP = 3;

/** A hidden tab looks at the disk once it is shown, so only those on screen need this. */
export async function reload(uri: string): Promise<void> {
  for (const { activeTab: tab, viewColumn } of vscode.window.tabGroups.all) {
    if (tab?.input instanceof vscode.TabInputText && !tab.isDirty && isSame(tab.input.uri.toString(), uri)) {
      // The public way, Revert File, acts on whichever editor is active, and would drop a keystroke that came between.
      const options = { forceReload: true, preserveFocus: true, activation: KEEP_ACTIVE_GROUP };
      await vscode.commands.executeCommand("_workbench.open", tab.input.uri, [viewColumn - 1, options]);
    }
  }
}
