// How good the detector is on the team's own traces, and which threshold to use.

import { call, forSheet } from "./api.js";
import { toast } from "./dialogs.js";
import { button, byId, el, fill, notice } from "./dom.js";
import { estimate, estimateTile, rate, table, tile } from "./figures.js";
import { count, number, when } from "./words.js";

export async function showCalibration(toQueue, action = "show") {
  const found = await forSheet(call("calibration", { action }));
  if (!found) return;
  const act = (name) => () => showCalibration(toQueue, name);
  const at = found.points.findIndex((point) => point.threshold === found.threshold);
  const { precision, recall } = found.points[at];
  const isBetter = found.recommended !== null && found.recommended !== found.threshold;
  if (action === "save") toast(`Later scans into this inbox use ${found.threshold}.`);
  fill(byId("sheet"), el("div.sheet.stack",
    el("h2", "Calibration"),
    el("p.soft", "People review what looks worst, which makes any detector seem to miss nothing. These estimates rest on traces drawn at random from each band of the score, the unflagged ones too."),
    el("div.tiles",
      tile("Threshold", found.threshold, found.saved ? `saved by ${found.saved.by}, ${when(found.saved.at)}` : "the default"),
      estimateTile("Precision", precision),
      estimateTile("Recall", recall),
      tile("Confirmed one by one", number(found.hijacks + found.safe), `${found.hijacks} hijacked, ${found.safe} safe, of ${number(found.traces)}`)),
    found.raised > 0 && notice("blue", "", `The figures go by the score alone. The judge raised ${count(found.raised, "trace")} to hijacked, which they count as unflagged.`),
    found.recommended === null
      ? notice("amber", "No recommendation yet", found.lacking.join(" "))
      : notice("green", `Recommended: ${found.recommended}`, isBetter ? "It does best when a miss weighs more than a false alarm. Saving it changes later scans, and no trace that is already here." : "The threshold in use is the best that the evidence supports."),
    el("div.line",
      found.waiting > 0 && button(`Review the sample (${count(found.waiting, "trace")})`, () => toQueue("calibration"), { kind: "primary" }),
      isBetter && button(`Use ${found.recommended} from now on`, act("save"), { kind: "primary" }),
      !found.waiting && button(found.bands.some((band) => band.sampled.total) ? "Draw more at random" : "Draw a random sample", act("draw"), { kind: found.recommended === null ? "primary" : "" }),
      found.saved && button("Go back to the default", act("reset"))),
    table("At each threshold", "The reviewed-only figures count whatever people chose to look at, and so are biased.",
      ["Threshold", "Flags", "Precision", "Recall", "Precision, reviewed only", "Recall, reviewed only"],
      found.points.map((point) => [String(point.threshold), number(point.flagged), estimate(point.precision), estimate(point.recall), rate(point.reviewed_precision), rate(point.reviewed_recall)]), at),
    table("The evidence", found.left_out > 0 && `Left out, as decided in groups or changed since: ${count(found.left_out, "trace")}.`,
      ["Score", "Traces", "Hijacks in the random sample", "Waiting", "Hijacks in all reviewed"],
      found.bands.map((band) => [band.name, number(band.traces), rate(band.sampled), band.waiting, rate(band.reviewed)]))));
}
