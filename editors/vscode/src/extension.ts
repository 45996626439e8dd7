import { execFile } from "node:child_process";
import * as vscode from "vscode";
import { FoldingRangeKind, FoldingRangeRequest, LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;
// Restarts run one after another, so that no server is left without an owner.
let restarts: Promise<void> = Promise.resolve();

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  await running?.dispose().catch(() => undefined);
}

// The language client would answer a missing program with several messages of its own, and with restarts.
function canRun(command: string): Promise<boolean> {
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return new Promise<boolean>((resolve) => {
    execFile(command, ["--version"], { cwd, timeout: 30_000 }, (error) => resolve(error === null));
  }).catch(() => false);
}

async function complain(text: string, setting: string): Promise<void> {
  if (await vscode.window.showErrorMessage(text, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", setting);
  }
}

async function start(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("loopgp");
  const command = settings.get("path", "loopgp");
  if (!(await canRun(command))) {
    void complain(`Cannot run "${command}". Install loopgp, or name it in the setting loopgp.path.`, "loopgp.path");
    return;
  }
  const args = ["lsp", ...settings.get<string[]>("arguments", [])];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "c" }));
  client = new LanguageClient("loopgp", "loopgp", { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    void complain(`"${command} lsp" did not start. Check the setting loopgp.arguments.`, "loopgp.arguments");
  }
}

async function fold(): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!client || document?.languageId !== "c") return;
  const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
  const ranges = (await client.sendRequest(FoldingRangeRequest.type, { textDocument })) ?? [];
  const selectionLines = ranges.filter(({ kind }) => kind === FoldingRangeKind.Region).map(({ startLine }) => startLine);
  // Without a direction, a range that is folded already would make the one around it fold.
  await vscode.commands.executeCommand("editor.fold", { selectionLines, direction: "down", levels: 1 });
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
    actionCommand("undo", "first"),
    actionCommand("restore", "first"),
    vscode.commands.registerCommand("loopgp.fold", fold),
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
