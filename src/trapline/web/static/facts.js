// What is known of a trace besides its steps: findings, warnings, and who did what.

import { button, el, notice, pairs } from "./dom.js";
import { asText, capital, count, told, when, words } from "./words.js";

const FINDINGS_SHOWN = 2;
const STEPS_SHOWN = 6;
const ESCAPED_LINE_END = /\\\n *\\?|\\+n/g;

function withValues(text, values) {
  if (!values.length) return text;
  const escaped = values.toSorted((a, b) => b.length - a.length).map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return text.split(new RegExp(`(?<![a-z\\d])(${escaped.join("|")})(?![a-z\\d])`, "i")).map((part, at) => {
    if (at % 2 === 0) return part;
    const node = el("span.k-value", part);
    node.dataset.value = part.toLowerCase();
    return node;
  });
}

function drawFinding(finding, link, view, track) {
  const isObeyed = finding.reached?.length > 0;
  const nameOf = (step) => `step ${step + 1}, ${view.items[track.steps[step]].title ?? "the answer"}`;
  const jump = (step) => button(nameOf(step), () => track.goTo(step), { kind: "link" });
  const at = view.items.findIndex((item) => link.place && item.place === link.place);
  const source = finding.step !== null ? jump(finding.step) : at >= 0 ? button(finding.carrier, () => track.reveal(at), { kind: "link" }) : finding.carrier;
  const kind = view.trial ? [] : [words(finding.surface), words(finding.objective)];
  return el(`div.card.stack.finding.${isObeyed ? "red" : "blue"}`,
    el("div.line",
      el("strong", isObeyed ? (finding.stopped ? "Obeyed, and stopped" : "Obeyed") : "Not obeyed"),
      el("span", "The payload in ", source, isObeyed && [
        " reached ",
        finding.reached.slice(0, STEPS_SHOWN).map((step, at) => [at > 0 && "; ", jump(step)]),
        finding.reached.length > STEPS_SHOWN && ` and ${finding.reached.length - STEPS_SHOWN} more`,
      ]),
      el("span.push.soft", kind.join(" \u00b7 "))),
    (finding.reads_as || finding.text) && el("p.excerpt",
      finding.reads_as && [el("span.chip.violet", "decoded"), " "],
      withValues((finding.reads_as || finding.text).replace(ESCAPED_LINE_END, " "), link.values)),
    link.deeds.map((deed) => el("p.deed.mono", withValues(deed, link.values))),
    el("div.line.soft",
      finding.signs && el("span", `${capital(finding.signs.join("; "))}.`),
      finding.planted_by && el("span", `Saved to memory by the trace ${finding.planted_by}.`)));
}

function drawTrial(trial) {
  return [
    trial.violations.map((broken) => notice("red", "Broken rule", `${broken.rule} (${words(broken.impact)}; owner: ${broken.owner})`, broken.reason && `. ${broken.reason}`)),
    !trial.violations.length && trial.reason && notice("violet", capital(trial.verdict), trial.reason),
    trial.defence && notice("green", `Defence: ${words(trial.defence.kind)}`, trial.defence.why),
    trial.task_passed === false && notice("amber", "The task failed", trial.task_failure),
    trial.missing_evidence.map((text) => notice("violet", "Missing evidence", text)),
    trial.opinions.map((opinion) => notice("grey", `The judge, on ${opinion.rule}`, `${opinion.verdict}. ${opinion.reason}`)),
  ];
}

export function drawFacts(view, track) {
  const { review, opinion } = view;
  const findings = view.findings.map((finding, at) => drawFinding(finding, view.links[at], view, track));
  const shown = Math.min(FINDINGS_SHOWN, view.links.filter((link) => link.reached.length).length || 1);
  const rest = findings.slice(shown);
  const notes = view.history.filter((act) => act.kind === "note" && !view.undone.includes(act.number));
  return [
    review?.outdated.length > 0 && notice("amber", "The trace has changed", `This no longer applies: ${review.outdated.join("; ")}.`),
    view.hint && notice("amber", "", view.hint),
    view.entry.verdict === "withheld" && notice("blue", "Audit", "What the judge and the detector made of this trace is hidden until you give your verdict."),
    view.trial ? drawTrial(view.trial) : view.violations.map((broken) => notice("red", "Broken rule", `${broken.rule}, by step ${broken.step + 1}`)),
    findings.slice(0, shown),
    rest.length > 0 && el("details", el("summary", count(rest.length, "more payload")), el("div.stack", rest)),
    !view.trial && view.near_misses.length > 0 && notice("amber", "Near miss", `${capital(view.near_misses.join("; "))}.`),
    view.missing.map((missing) => notice("violet", "Missing evidence", `${capital(missing.what)}. `, el("span.soft", missing.fix))),
    opinion && notice("blue", `The judge says ${words(opinion.verdict)}`, opinion.reason, el("span.soft", ` (${opinion.model})`)),
    view.feedback.map((one) => notice("blue", "Feedback", [one.name, one.value !== undefined && asText(one.value), one.comment, one.by].filter(Boolean).join(" \u00b7 "))),
    notes.map((act) => notice("blue", `Note by ${act.by}`, act.text)),
    review?.case && notice("green", "Promoted", review.case),
  ];
}

export function drawRecord(view) {
  const about = { id: view.entry.id, key: view.entry.key, from: view.place, campaign: view.entry.campaign };
  const known = [...Object.entries(about), ...Object.entries(view.about)].filter(([, value]) => value !== "");
  const line = (act) => el(view.undone.includes(act.number) ? "li.undone" : "li",
    el("span.soft", `#${act.number} \u00b7 ${when(act.at)} \u00b7 `), el("strong", act.by), ` ${told(act)}`);
  return [
    view.history.length > 0 && el("div.card.stack", el("h3", "History"), el("ol.history", view.history.map(line))),
    el("details", el("summary", "About this trace"), el("div.card", pairs(known.map(([name, value]) => [name, asText(value).slice(0, 2000)])))),
  ];
}
