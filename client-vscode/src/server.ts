/** The server's process: starting it, asking it, and saying once when it fails. */

import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
} from "vscode-languageclient/node";
import { locate } from "./locate";
import { messageOf } from "./messages";
import type { Root, Status } from "./protocol";
import { reload } from "./reload";
import { serverSettings } from "./settings";

// By path, since VS Code gives SKILL.md, prompts, rules and TOML commands language ids of their own.
const DOCUMENTS = [
  "**/*.{md,mdc,markdown,txt,toml}",
  "**/.{clinerules,cursorrules,roorules,windsurfrules}",
  "**/{token-budget-config,local-config}.yml",
].map((pattern) => ({ scheme: "file", pattern }));

export interface Listener {
  onStatus(status: Status): void;
  onProjectClosed(rootUri: string): void;
  onReportStale(rootUri: string): void;
  onStart(): void;
  onFailure(reason: string): void;
  /** For the commands in code actions and lenses. */
  onCommand(name: string, options: object): Promise<unknown>;
}

/** The library would raise several notifications for one failure. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  commandLine: string[] = []; // that runs `token-budget`
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();
  private failure: string | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly listener: Listener,
  ) {}

  restart(): Promise<void> {
    this.starting = this.starting.then(async () => {
      await this.stop();
      this.failure = undefined;
      this.listener.onStart();
      try {
        await this.start();
      } catch (error) {
        this.fail(`The server could not start: ${messageOf(error)}`);
      }
    });
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  async ask<T>(name: string, options: object): Promise<T> {
    await this.starting;
    if (!this.client || this.failure) {
      throw new Error("The server is not running. Run “Token Budget: Restart Server”.");
    }
    const request = { command: `tokenBudget.${name}`, arguments: [options] };
    return (await this.client.sendRequest(ExecuteCommandRequest.type, request)) as T;
  }

  /** The project that holds a file, or the cost of work on it. Undefined if the server cannot say. */
  async about<T>(what: "root" | "work", file: vscode.Uri): Promise<T | undefined> {
    await this.starting;
    const asked = this.client?.sendRequest<T | null>(`tokenBudget/${what}`, {
      uri: file.toString(),
    });
    return (await asked?.catch(() => undefined)) ?? undefined;
  }

  private async start(): Promise<void> {
    this.commandLine = await locate(this.context, this.log);
    const [command = "", ...args] = [...this.commandLine, "serve"];
    this.log.info(`Starting ${command}`);
    const client: LanguageClient = new QuietClient(
      "tokenBudget",
      "Token Budget",
      { command, args, options: { cwd: this.context.extensionPath } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        initializationOptions: serverSettings(),
        synchronize: { configurationSection: "tokenBudget" },
        initializationFailedHandler: () => false,
        middleware: {
          workspace: {
            configuration: ({ items }) => items.map(serverSettings),
            didChangeConfiguration: () =>
              client.sendNotification(DidChangeConfigurationNotification.type, {
                settings: serverSettings(),
              }),
          },
          executeCommand: (id, [options]) =>
            this.listener.onCommand(id.replace("tokenBudget.", ""), (options ?? {}) as object),
        },
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            if (client === this.client) {
              this.fail("The server has stopped.");
            }
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    this.client = client;
    client.onNotification("tokenBudget/status", (status: Status) => this.listener.onStatus(status));
    client.onNotification("tokenBudget/projectClosed", ({ rootUri }: Root) => this.listener.onProjectClosed(rootUri));
    client.onNotification("tokenBudget/reportStale", ({ rootUri }: Root) => this.listener.onReportStale(rootUri));
    client.onNotification("tokenBudget/newerOnDisk", ({ uri }: { uri: string }) => reload(uri));
    await client.start();
  }

  private fail(reason: string): void {
    this.log.error(reason);
    if (!this.failure) {
      this.failure = reason;
      this.listener.onFailure(reason);
    }
  }
}
