// Starts `carom lsp` for rule files, and again when its path is changed.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { type ExtensionContext, commands, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

async function reportMissing(command: string): Promise<void> {
  const message = `\`${command}\` can't be run, so rule files get only colours. Install carom, or set its path.`;
  if (await window.showErrorMessage(message, "Set the path")) await commands.executeCommand("workbench.action.openSettings", "carom.path");
}

async function start(): Promise<void> {
  await deactivate();
  const command = workspace.getConfiguration("carom").get<string>("path") || "carom";
  try {
    // The client's own message for a missing program does not say what to do.
    await promisify(execFile)(command, ["--version"]);
  } catch {
    return void reportMissing(command);
  }
  client = new LanguageClient("carom", { command, args: ["lsp"] }, { documentSelector: [{ language: "carom" }] });
  await client.start();
}

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("carom.path") && start()));
  await start();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  await running?.stop();
}
