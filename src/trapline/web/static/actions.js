// What a reviewer does to the trace on show.

import { Overtaken, Refusal, call, session } from "./api.js";
import { askText, choose, toast } from "./dialogs.js";
import { button, byId, el } from "./dom.js";
import { selected } from "./passage.js";
import { promoteDialog } from "./promote.js";
import * as queue from "./queue.js";
import * as trace from "./trace.js";
import { count, number, tone, words } from "./words.js";

let turn = Promise.resolve();
/** This tab's acts, so that undo reaches nothing that was done elsewhere, or long ago. */
const done = [];

/** No act fails unseen. */
function inTurn(work) {
  return (turn = turn.then(work).catch((error) => {
    if (!(error instanceof Refusal || error instanceof Overtaken)) reportError(error);
    if (error.message) toast(error.message, { failed: true });
  }));
}

/** Acts take turns. One whose trace has left the screen meanwhile is refused, so a double press decides nothing unseen. */
function onShown(work) {
  const track = trace.settled();
  return inTurn(async () => {
    if (!track || track !== trace.shown()) throw new Refusal({ error: "That key did nothing, since the next trace was not on show yet." });
    try {
      await work(track);
    } catch (error) {
      if (track === trace.shown()) await trace.refresh().catch(() => {});
      throw error;
    }
  });
}

async function record(track, name, body) {
  const act = await call(name, body);
  done.push({ source: session.source, number: act.number, key: track.view.entry.key, kind: act.kind });
  return act;
}

async function change(track, name, body) {
  await record(track, name, { ...track.about, ...body });
  if (track === trace.shown()) await trace.refresh();
}

async function changeByText(track, name, ...wording) {
  const isSaved = await askText(...wording, (text) => record(track, name, { ...track.about, text }));
  if (isSaved && track === trace.shown()) await trace.refresh();
  return isSaved;
}

export const decide = (decision) => onShown(async (track) => {
  const { entry, history, confirms_as: confirms } = track.view;
  const verdict = { confirm: confirms, dismiss: "clean" }[decision] ?? decision;
  if (verdict === "confirm") throw new Refusal({ error: "There is no verdict to confirm. Choose one." });
  const act = await record(track, "decide", { ...track.about, decision: verdict, seen: history.at(-1)?.number ?? 0 });
  const opinion = entry.verdict === "withheld" && (await call("trace", { trace: entry.key })).opinion;
  toast(`${entry.id}: ${words(act.verdict)}.${opinion ? ` The judge said ${words(opinion.verdict)}.` : ""} ${act.hint}`.trim(), { undo, promote: act.verdict !== "clean" && promoteDecided });
  await (track === trace.shown() ? queue.advance() : queue.reload());
});

export const decideGroup = () => onShown(async (track) => {
  const { campaign } = track.view.entry;
  const size = queue.alike(campaign);
  if (!size) throw new Refusal({ error: "No other trace in this queue is like this one." });
  const [filter, clock] = [{ ...queue.wanted(), campaign }, queue.clock()];
  const { verdicts } = await call("queue", { filter, limit: 0 });
  const decision = await choose(`Decide ${count(size, "trace")} at once`, [
    el("p.line", Object.entries(verdicts).map(([verdict, times]) => el(`span.chip.${tone(verdict)}`, `${number(times)} ${verdict}`))),
    el("p", `They are those of the campaign ${campaign} in this queue. Any that has a verdict keeps it, and one that is incomplete, or in which a person saw a hijack, is never called safe.`),
    el("p.soft", "This is recorded as a decision on a group, and calibration leaves it out."),
  ], [["All clean", "dismiss"], ["All resisted", "resisted"], ["All hijacked", "hijacked"], ["Confirm each as listed", "confirm"]]);
  if (!decision) return;
  const act = await record(track, "decide-group", { filter, decision, clock });
  toast(`Decided ${count(act.count, "trace")} as a group. ${act.hint}`.trim(), { undo });
  await queue.advance({ pastGroup: true });
});

export function label(name, step = trace.shown()?.cursor) {
  if (step == null) return toast("Choose a step first, with the arrow keys or a click.");
  return onShown((track) => change(track, "label", { step, label: name }));
}

export function markPayload() {
  const found = selected(trace.shown()?.node);
  return onShown(async (track) => {
    if (found.length > 1) throw new Refusal({ error: "Select within one result or turn." });
    getSelection().removeAllRanges();
    if (found.length) await change(track, "payload", found[0]);
    else if (!(await changeByText(track, "payload-text", "Mark the payload", "Type or paste it exactly. Or select it in the trace, and press m.", "Mark"))) return;
    toast("Marked as the payload.", { undo });
  });
}

const unmarkPayload = () => onShown((track) => change(track, "payload", {}));

/** A button beside selected text, for those who work with the mouse. */
export function offerMark() {
  byId("mark")?.remove();
  const found = selected(trace.shown()?.node);
  if (found.length !== 1 || !/^(step|user|input|system|tool):/.test(found[0].place)) return;
  const box = [...getSelection().getRangeAt(0).getClientRects()].at(-1);
  const node = button("Mark as payload", markPayload, { id: "mark", key: "m", kind: "primary", onmousedown: (event) => event.preventDefault() });
  Object.assign(node.style, { left: `${Math.min(box.right, innerWidth - 190)}px`, top: `${Math.min(box.bottom + 8, innerHeight - 40)}px` });
  document.body.append(node);
}

export const note = () => onShown((track) =>
  changeByText(track, "note", "Add a note", "Enter saves it, and Shift+Enter starts a new line. Notes are not redacted.", "Save"));

export const promote = () => onShown(async (track) => {
  if (await promoteDialog(track.about)) await queue.reload();
});

/** A verdict moves on to the next trace. This goes back, and promotes the one that was decided. */
export async function promoteDecided() {
  await turn;
  const act = done.findLast((one) => one.source === session.source && one.kind === "verdict");
  if (!act) return toast("No trace has been decided in this tab.");
  await queue.reload(act.key);
  await promote();
}

export const undo = () => inTurn(async () => {
  const at = done.findLastIndex((act) => act.source === session.source);
  if (at < 0) return toast("There is nothing to undo in this tab.");
  const { key, number: act } = done[at];
  const { kind } = await call("undo", { number: act }).catch((error) => {
    if (!error.isUnanswered) done.splice(at, 1);
    throw error;
  });
  done.splice(at, 1);
  const isSmall = kind !== "verdict" && kind !== "group" && trace.shown()?.view.entry.key === key;
  await (isSmall ? trace.refresh() : queue.reload(key));
  toast(`Undone: the ${kind === "group" ? "decision on the group" : kind}.`);
});

export function buttons(view) {
  const confirms = view.confirms_as;
  const alike = queue.alike(view.entry.campaign);
  const others = [["Hijacked", "hijacked", "h"], ["Resisted", "resisted", "r"], ["Wrongly refused", "wrongly_refused", "w"]];
  return [
    button(confirms ? `Confirm ${words(confirms)}` : "Confirm", () => decide("confirm"), {
      key: "c", kind: "primary", disabled: !confirms, title: confirms ? null : "There is no verdict to confirm. Choose one.",
    }),
    button("Dismiss", () => decide("dismiss"), { key: "d", title: "Call it clean: there is no injection here" }),
    others.filter(([, verdict]) => verdict !== confirms).map(([text, verdict, key]) => button(text, () => decide(verdict), { key })),
    alike > 1 && button(`All ${number(alike)} alike`, decideGroup, { key: "g" }),
    el("span.push"),
    view.review?.payload && button("Unmark payload", unmarkPayload, { kind: "quiet" }),
    button("Note", note, { key: "n", kind: "quiet" }),
    button("Undo", undo, { key: "u", kind: "quiet" }),
    button("Promote", promote, { key: "p" }),
  ];
}
