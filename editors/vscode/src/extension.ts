import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
// Restarts run one after another, so that no server is left without an owner.
let restarts: Promise<void> = Promise.resolve();

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  await running?.dispose().catch(() => undefined);
}

async function start(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("loopgp");
  const command = settings.get("path", "loopgp");
  const args = ["lsp", ...settings.get<string[]>("arguments", [])];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "c" }));
  client = new LanguageClient("loopgp", "loopgp", { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Cannot start ${command}. Check loopgp.path and loopgp.arguments.`);
  }
}

function restart(): Promise<void> {
  restarts = restarts.then(stop).then(start);
  return restarts;
}

function actionCommand(name: string, apply: "first" | "never"): vscode.Disposable {
  return vscode.commands.registerCommand(`loopgp.${name}`, () =>
    vscode.commands.executeCommand("editor.action.codeAction", { kind: `refactor.rewrite.loopgp.${name}`, apply }),
  );
}

export function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    actionCommand("optimize", "first"),
    actionCommand("step", "never"),
    actionCommand("restore", "first"),
    vscode.commands.registerCommand("loopgp.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("loopgp")) void restart();
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarts.then(stop);
}
