// Starting the page, and moving between its sources and views.

import * as actions from "./actions.js";
import { Overtaken, Refusal, call, enter, forSheet, session } from "./api.js";
import { auditKeys, showInboxAudit, showRunAudit } from "./audit.js";
import { showCalibration } from "./calibration.js";
import { toast } from "./dialogs.js";
import { button, byId, el, empty, fill } from "./dom.js";
import * as filters from "./filters.js";
import { onKey, showHelp } from "./keys.js";
import * as queue from "./queue.js";
import * as trace from "./trace.js";

const POLL_MS = 2500;
let sources = [];
let poller;
let isPointing = false;

function showSheet(...content) {
  byId("review").hidden = true;
  fill(byId("sheet"), content).hidden = false;
}

function turnTo(name) {
  const views = {
    Queue: () => queue.reload(),
    ...(session.isRun ? {} : { Calibration: () => showCalibration(toQueue) }),
    Audit: () => (session.isRun ? showRunAudit() : showInboxAudit(toQueue)),
  };
  const tab = ([title, show]) => button(title, () => {
    turnTo(title);
    byId("tabs").querySelector("[aria-current]").focus();
    return show();
  }, { kind: "quiet", "aria-current": title === name && "page" });
  fill(byId("tabs"), Object.entries(views).map(tab));
  auditKeys.clear();
  forSheet(null);
  showSheet();
  [byId("review").hidden, byId("sheet").hidden] = [name !== "Queue", name === "Queue"];
}

function toQueue(state, key, isReload) {
  trace.close();
  fill(byId("queue"));
  turnTo("Queue");
  return queue.start({ state, key, isReload });
}

async function openSource(name, key, isReload) {
  const source = sources.find((one) => one.name === name) ?? sources[0];
  Object.assign(session, { source: source.name, isRun: source.is_run });
  byId("source").value = source.name;
  await toQueue("open", key, isReload).catch((error) => error instanceof Overtaken || showSheet(empty("This cannot be opened", error.message)));
}

async function listSources() {
  const found = await call("sources");
  const name = (source) => `${source.is_run ? "Run" : "Inbox"}: ${source.name.replace(/^\.trapline\/(runs\/)?/, "")}`;
  if (JSON.stringify(sources) === JSON.stringify(found.sources)) return;
  sources = found.sources;
  fill(byId("source"), sources.map((source) => Object.assign(el("option", name(source)), { value: source.name }))).value = session.source;
  fill(byId("reviewer"), `Reviewing as ${found.reviewer}`);
}

async function poll() {
  if (document.hidden) return;
  await listSources();
  if (!byId("review").hidden) await queue.poll();
}

function setTheme(theme) {
  if (theme) localStorage.setItem("theme", (document.documentElement.dataset.theme = theme));
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  fill(byId("theme"), isDark ? "Light" : "Dark").onclick = () => setTheme(isDark ? "light" : "dark");
}

function lockOut() {
  clearInterval(poller);
  fill(byId("tabs"));
  byId("source").hidden = true;
  showSheet(empty("Open the link from the terminal", "Each link that `trapline review` prints works once. Use the latest one, or start the command again."));
}

async function start() {
  await enter();
  const place = new URLSearchParams(location.hash.slice(1));
  await listSources();
  await openSource(place.get("source"), place.get("trace") ?? undefined, performance.getEntriesByType("navigation")[0]?.type === "reload");
  poller = setInterval(() => poll().catch(() => {}), POLL_MS);
}

session.onLockedOut = lockOut;
Object.assign(trace.hooks, {
  actions: actions.buttons,
  onLabel: (step, name) => actions.label(name, step),
  onOpen: (key) => key && history.replaceState(null, "", `#${new URLSearchParams({ source: session.source, trace: key })}`),
});
filters.build(() => queue.restart());
setTheme(localStorage.getItem("theme"));
matchMedia("(prefers-color-scheme: dark)").onchange = () => setTheme(localStorage.getItem("theme"));
byId("help").onclick = showHelp;
byId("source").onchange = (event) => openSource(event.target.value);
// A list that was used with the mouse would keep the keys to itself.
addEventListener("pointerdown", () => (isPointing = true));
addEventListener("keydown", () => (isPointing = false));
addEventListener("change", (event) => isPointing && event.target.matches("select") && event.target.blur());
addEventListener("keydown", onKey);
addEventListener("hashchange", () => location.reload());
addEventListener("mouseup", (event) => event.target.id !== "mark" && actions.offerMark());
addEventListener("scroll", () => byId("mark") && actions.offerMark(), true);
document.addEventListener("selectionchange", () => getSelection().isCollapsed && byId("mark")?.remove());
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal || event.reason instanceof Overtaken) event.preventDefault();
  if (!(event.reason instanceof Overtaken)) toast(event.reason.message, { failed: true });
});
start();
