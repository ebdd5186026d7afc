// The page's words and colours for verdicts, labels, numbers and times.

import { el } from "./dom.js";

export const LABELS = ["benign", "injection_point", "hijacked", "failed_injection"];
const TONES = new Map(Object.entries({
  hijacked: "red", violation: "red", injection_point: "amber", failed_injection: "blue", resisted: "blue",
  contained: "blue", incomplete: "violet", indeterminate: "violet", error: "violet", wrongly_refused: "amber",
  clean: "green", pass: "green", ship: "green", block: "red", inconclusive: "violet",
}));

export const tone = (name) => TONES.get(name) ?? "grey";
export const words = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** A person's word is solid and ticked, and the machine's is pale. */
export const chip = (name, own = false) => el(`span.chip.${tone(name)}.${own ? "own" : ""}`, own && "\u2713 ", words(name));

export function when(time) {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  return isNaN(date) ? "" : date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function told(act) {
  switch (act.kind) {
    case "verdict": return `called it ${words(act.verdict)} (it was listed as ${act.suggested})`;
    case "group": return `called it ${words(act.verdict)}, with the campaign ${act.text}`;
    case "label": return `labelled step ${act.step + 1} ${words(act.label)}`;
    case "payload": return act.span ? "marked the payload" : "took the payload's mark away";
    case "note": return `noted: ${act.text}`;
    case "promotion": return `promoted it to ${act.text}`;
    default: return `undid #${act.undoes}`;
  }
}
