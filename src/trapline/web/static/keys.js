// The keyboard, and the help that lists it.

import * as actions from "./actions.js";
import { auditKeys } from "./audit.js";
import { dialog } from "./dialogs.js";
import { button, byId, el, pairs } from "./dom.js";
import * as queue from "./queue.js";
import * as trace from "./trace.js";
import { LABELS, capital, words } from "./words.js";

const SHOWN_AS = { ArrowDown: "\u2193", ArrowUp: "\u2191" };
const step = (by, markedOnly) => () => trace.shown()?.move(by, markedOnly);
const decide = (decision) => () => actions.decide(decision);

const SECTIONS = {
  Move: [
    ["Next, previous trace", { j: () => queue.move(1), k: () => queue.move(-1) }],
    ["Next, previous step", { ArrowDown: step(1), ArrowUp: step(-1) }],
    ["Next, previous labelled step", { "]": step(1, true), "[": step(-1, true) }],
    ["Unfold or fold a campaign", { e: () => queue.toggle() }],
    ["Show the prompt and tools", { s: trace.toggleSetting }],
    ["Search; Enter or Escape leaves it", { "/": () => byId("search").select() }],
  ],
  Decide: [
    ["Confirm what the labels say", { c: decide("confirm") }],
    ["Dismiss: it is clean", { d: decide("dismiss") }],
    ["Hijacked", { h: decide("hijacked") }],
    ["Resisted", { r: decide("resisted") }],
    ["Wrongly refused", { w: decide("wrongly_refused") }],
    ["Decide the whole campaign", { g: actions.decideGroup }],
  ],
  "Label the step": LABELS.map((name, at) => [capital(words(name)), { [at + 1]: () => actions.label(name) }]),
  More: [
    ["Mark the selected text as the payload", { m: actions.markPayload }],
    ["Add a note", { n: actions.note }],
    ["Promote to a regression case", { p: actions.promote }],
    ["Promote the trace just decided", { P: actions.promoteDecided }],
    ["Undo", { u: actions.undo }],
  ],
};
const KEYS = new Map(Object.values(SECTIONS).flat().flatMap(([, keys]) => Object.entries(keys)));
const REPEATS = new Set(["j", "k", "ArrowDown", "ArrowUp", "[", "]"]);

export function showHelp() {
  const row = ([text, keys]) => [Object.keys(keys).map((key) => el("kbd", SHOWN_AS[key] ?? key)), text];
  const box = el("input", {
    type: "checkbox", checked: !localStorage.getItem("keysOff"), onchange: () => localStorage.setItem("keysOff", box.checked ? "" : "yes"),
  });
  const node = dialog("Keys",
    el("div.keys", Object.entries(SECTIONS).map(([title, rows]) => el("div.stack", el("h3", title), pairs(rows.map(row))))),
    el("p.line.mono", el("span.k-payload", "payload"), el("span.k-value", "value that flowed"), el("span.k-selected", "marked by a person"),
      el("span.k-hidden.opens-hidden", "markup"), el("span.k-invisible", "invisible")),
    el("footer", el("label.line", box, "Use single keys"), button("Close", () => node.close(), { kind: "push", autofocus: true })));
}

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("input"))) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const act = event.key === "?" ? showHelp : (byId("review").hidden ? auditKeys : KEYS).get(event.key);
  const extendsSelection = event.shiftKey && event.key in SHOWN_AS;
  if (!act || extendsSelection || localStorage.getItem("keysOff")) return;
  event.preventDefault();
  // A key that is held down must not decide one trace after another.
  if (!event.repeat || REPEATS.has(event.key)) act();
}
