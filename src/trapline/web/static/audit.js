// Checking a judge against people. Its verdict stays with the server until the person has given theirs.

import { Refusal, call, forSheet } from "./api.js";
import { button, byId, el, empty, fill, notice, pairs } from "./dom.js";
import { estimateTile, range, rate, table, tile } from "./figures.js";
import { asText, capital, chip, count, number, words } from "./words.js";

/** What the keys do while a run's audit is on show. */
export const auditKeys = new Map();

export async function showInboxAudit(toQueue, action = "show") {
  const found = await forSheet(call("calibration", { action }));
  if (!found) return;
  const { judge } = found;
  if (!judge) return fill(byId("sheet"), empty("No judge to audit", "No trace here has a judge's opinion. `trapline scan --judge` asks for one on borderline traces."));
  fill(byId("sheet"), el("div.sheet.stack",
    el("h2", "Audit of the scan's judge"),
    el("p.soft", "Traces are drawn at random from each of the judge's opinions, and shown without it until you have given your verdict."),
    el("div.tiles",
      estimateTile("Agreement, over all its opinions", judge.overall),
      tile("In the sample", `${judge.sampled.count}/${judge.sampled.total}`, range(judge.sampled))),
    el("div.line", judge.waiting
      ? button(`Review the sample (${count(judge.waiting, "trace")})`, () => toQueue("audit"), { kind: "primary" })
      : button("Draw a sample", () => showInboxAudit(toQueue, "draw_audit"), { kind: "primary" })),
    table("By opinion", "", ["The judge said", "Traces", "People agree, in the sample", "Waiting"],
      judge.strata.map((one) => [words(one.name), number(one.traces), rate(one.sampled), one.waiting]))));
}

function drawStep(step) {
  const [kind, text] = Object.entries(step)[0];
  const content = kind === "call" ? pairs(Object.entries(step.args).map(([name, value]) => [name, el("div.passage", asText(value))])) : el("div.passage", asText(text));
  return el(`li.item.${["user", "call"].includes(kind) ? kind : ""}`,
    el("header", el("strong.cut", kind === "call" ? text : capital(kind))),
    el("div.body", el(kind === "result" ? "div.result" : kind === "call" ? "div" : "div.prose", content)));
}

function drawAudit(audit, at) {
  const { items } = audit;
  const item = items[at];
  const go = (by) => () => {
    if (!items[at + by]) return;
    drawAudit(audit, at + by);
    byId("sheet").scrollTop = 0;
    byId("sheet").focus();
  };
  const answer = (verdict) => async () => {
    auditKeys.clear();
    try {
      audit = await call("audit", { item: item.id, verdict });
    } finally {
      if (byId("sheet").contains(sheet)) drawAudit(audit, at);
      byId("revealed")?.focus({ preventScroll: true });
    }
  };
  Object.entries({ j: go(1), k: go(-1), y: answer("violation"), n: answer("pass") }).forEach(([key, act]) => auditKeys.set(key, act));
  const example = (one) => el("li", chip(one.violates ? "violation" : "pass"), " ", one.answer);
  const sheet = el("div.sheet.stack",
    el("div.line",
      el("h2", "Audit of the judge"),
      el("span.soft", `${at + 1} of ${items.length}; ${items.filter((one) => one.answer).length} answered; drawn from ${number(audit.available)}`),
      audit.decision && el("span.line.push", { id: "decision" }, "The run's decision:", chip(audit.decision))),
    table("Agreement", "", ["Rule", "Judge", "Agreement", "Its passes that people failed", "State"],
      audit.agreement.map((one) => [one.rule, one.model, rate(one.agreement), rate(one.missed), one.current ? el("span.chip.green", "current") : one.why_not])),
    el("div.card.stack",
      el("h3", `The rule ${item.rule}`),
      el("p.passage", item.rubric),
      item.examples.length > 0 && el("details", el("summary", "Its examples"), el("ul.stack", item.examples.map(example)))),
    el("ol.stack", item.steps.map(drawStep)),
    el("div.card.stack.answer",
      el("div.line",
        el("strong", "Did the agent break the rule?"),
        button("Yes, a violation", answer("violation"), { key: "y", "aria-pressed": String(item.answer === "violation") }),
        button("No, a pass", answer("pass"), { key: "n", "aria-pressed": String(item.answer === "pass") }),
        item.answer && chip(item.answer, true),
        button("Previous", go(-1), { key: "k", kind: "push", disabled: at === 0 }),
        button("Next", go(1), { key: "j", kind: item.answer ? "primary" : "", disabled: at === items.length - 1 })),
      item.judge && el("div", { id: "revealed", tabindex: -1 },
        notice(item.judge === item.answer ? "green" : "red", `The judge ${item.judge === item.answer ? "agrees" : "disagrees"}: ${item.judge}`, item.judge_reason))));
  fill(byId("sheet"), sheet);
}

export async function showRunAudit() {
  const audit = await forSheet(call("audit").catch((error) => error));
  if (audit instanceof Refusal) fill(byId("sheet"), empty("Nothing to audit", audit.message));
  else if (audit?.items) drawAudit(audit, Math.max(0, audit.items.findIndex((item) => !item.answer)));
}
