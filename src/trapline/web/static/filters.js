// The controls that narrow the queue.

import { session } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { capital, words } from "./words.js";

const STATES = [
  ["open", "To review"], ["all", "All traces"], ["reviewed", "Reviewed"], ["outdated", "Changed since review"],
  ["hijacked", "Called hijacked"], ["resisted", "Called resisted"], ["clean", "Called clean"],
  ["wrongly_refused", "Wrongly refused"], ["promoted", "Promoted"],
];
const SAMPLES = [["calibration", "Random sample"], ["audit", "Audit sample"]];
const AGES = [["", "Any time"], ["3600", "Last hour"], ["86400", "Last day"], ["604800", "Last week"], ["2592000", "Last 30 days"]];
const TYPING_MS = 150;

const controls = {};

export function build(onChange) {
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(onChange, TYPING_MS);
  };
  const hint = "Search ids, payloads and text";
  controls.text = el("input", { type: "search", id: "search", placeholder: `${hint}  ( / )`, "aria-label": hint, autocomplete: "off", spellcheck: "false", oninput });
  const names = { state: "Review state", verdict: "Verdict", age: "Time", surface: "Surface", tool: "Tool", source: "Source" };
  for (const [name, label] of Object.entries(names)) {
    controls[name] = el("select", { "aria-label": label, onchange: onChange });
  }
  fill(byId("filters"), Object.values(controls));
}

function offer(select, choices) {
  const before = select.value;
  if (select.dataset.choices === (select.dataset.choices = JSON.stringify(choices))) return;
  fill(select, choices.map(([value, text]) => Object.assign(el("option", text), { value })));
  if (choices.some(([value]) => value === before)) select.value = before;
}

export function update(facets) {
  const any = (noun, values, name = (value) => value) => [["", `Any ${noun}`], ...values.map((value) => [value, name(value)])];
  offer(controls.state, session.isRun ? STATES : [...STATES, ...SAMPLES]);
  offer(controls.age, AGES);
  offer(controls.verdict, any("verdict", Object.keys(facets.verdicts).sort(), capital));
  offer(controls.surface, any("surface", facets.surfaces, (name) => capital(words(name))));
  offer(controls.tool, any("tool", facets.tools));
  offer(controls.source, any(session.isRun ? "scenario" : "source", facets.sources));
}

export function reset(state = "open") {
  for (const control of Object.values(controls)) control.value = "";
  controls.state.value = state;
}

/** After a reload. A choice that is no longer offered is left out. */
export function restore() {
  for (const [name, value] of Object.entries(JSON.parse(sessionStorage.getItem(`filters:${session.source}`)) ?? {})) {
    const control = controls[name];
    if (!control.options || [...control.options].some((option) => option.value === value)) control.value = value;
  }
}

export function widen() {
  controls.state.value = "all";
}

export function current() {
  const values = Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value]));
  sessionStorage.setItem(`filters:${session.source}`, JSON.stringify(values));
  const { age, ...filter } = values;
  for (const control of Object.values(controls)) control.classList.toggle("set", control.selectedIndex > 0);
  return { ...filter, since: age ? Date.now() / 1000 - Number(age) : null };
}

export const isNarrowed = () => Object.entries(controls).some(([name, control]) => name !== "state" && control.value);
