// The session of session.py in VS Code, as a user would click and type it. `vscode`, beside this, runs it.
import { copyFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

const { chromium } = createRequire(new URL("../../editors/vscode/", import.meta.url))("playwright-core");
const plan = JSON.parse(process.argv[2]);
const file = `${plan.folder}/project/fade.c`;
const MARKER = "loopgp begin: ";
const PATIENCE = 120_000;

const browser = await chromium.launch({ executablePath: plan.chromium, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
page.setDefaultTimeout(PATIENCE);

const screenshot = (name) => page.screenshot({ path: `${plan.screenshots}/${name}.png` });
const lens = (title) => page.locator(".codelens-decoration a", { hasText: title }).first();
// The editor draws its spaces as unbreakable ones.
const line = (text) =>
  page.locator(".editor-instance .view-line", { hasText: new RegExp(text.replaceAll(" ", "\\s")) }).first();

async function open() {
  await page.route((url) => url.origin !== plan.address, (route) => route.abort());
  await page.request.post(`${plan.address}/login`, { form: { password: process.env.PASSWORD } });
  await page.goto(`${plan.address}/?${new URLSearchParams({ folder: `${plan.folder}/project` })}`);
  await page.locator(".explorer-item", { hasText: "fade.c" }).dblclick();
  await line("void fade").waitFor();
}

async function quickly(text, row) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(text);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
}

const command = (title) => quickly(`>${title}`, title);

// Waits until an edit has come, and saves it.
async function save(copy) {
  const before = readFileSync(file, "utf8");
  await page.locator(".tab.active.dirty").waitFor();
  await command("File: Save without Formatting");
  await page.locator(".tab.active:not(.dirty)").waitFor();
  if (readFileSync(file, "utf8") === before) throw new Error("the edit changed nothing");
  if (copy) copyFileSync(file, `${plan.folder}/${copy}`);
}

// To the last place with this text.
async function goTo(text) {
  const saved = readFileSync(file, "utf8");
  const lines = saved.slice(0, saved.lastIndexOf(text)).split("\n");
  await quickly(`:${lines.length}:${lines.at(-1).length + 1}`, "line");
}

async function take(menu, title, picture) {
  await command(menu);
  const row = page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
  await row.waitFor();
  if (picture) await screenshot(picture);
  // The menu ignores the mouse until it has moved.
  const box = await row.boundingBox();
  await page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 3 });
  await row.click();
}

async function session() {
  await lens("Optimize (predicted").waitFor();
  await line("L1 kept: float-reduction").waitFor();
  await screenshot("lens-and-hints");
  await lens("Optimize (predicted").click();
  await save("optimized.c");
  await goTo(MARKER);
  await lens("Restore").click();
  await save("restored.c");

  for (const [number, step] of plan.steps.entries()) {
    await goTo(number ? MARKER : "for (int col");
    await take("loopgp: Apply One Step to This Loop", step, `step-${number + 1}`);
    await save("chained.c");
  }
  await command("loopgp: Fold Generated Code");
  await line("Fast path").waitFor({ state: "detached" });
  await lens("Take back Distribute").waitFor();
  await screenshot("folded");

  await goTo("0.5");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.type("2");
  await save();
  await page.locator(".squiggly-error").first().waitFor();
  await goTo(MARKER);
  await command("Show or Focus Hover");
  await page.locator(".monaco-hover", { hasText: "its original has changed" }).waitFor();
  await screenshot("stale");
  await page.keyboard.press("Escape");
  await take("Quick Fix...", "Make the stale rewrite anew");
  await save("renewed.c");
  await page.locator('#status\\.problems [aria-label="No Problems"]').waitFor();
}

async function missing() {
  await page.locator(".notification-toast", { hasText: /no-such-program.*loopgp\.path/ }).waitFor();
  await sleep(1000);
  await screenshot("missing");
  const messages = await page.locator(".notification-toast", { hasText: "loopgp" }).count();
  if (messages !== 1) throw new Error(`${messages} messages for one fault`);
}

try {
  await open();
  await { session, missing }[plan.scene]();
} catch (fault) {
  await screenshot("failure");
  throw fault;
} finally {
  await browser.close();
}
