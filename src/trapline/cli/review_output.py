"""The queue, a trace, its history and calibration, for a person at a terminal."""

from collections.abc import Iterator

from trapline.api.calibrating import Calibration
from trapline.api.review_queue import Listing
from trapline.api.reviewing import Act, Desk, View
from trapline.report.page import Page
from trapline.report.review_text import Passage
from trapline.report.review_view import Item
from trapline.scoring.wording import count

_STYLES = {
    "value": "bold red underline",
    "invisible": "reverse",
    "selected": "bold cyan",
    "payload": "yellow",
    "hidden": "italic",
}
_COLOURS = {"hijacked": "bold red", "violation": "bold red", "clean": "green", "pass": "green", "benign": "dim"}
_MAX_PLAIN = 240
_MAX_ITEMS = 40


def _words(name: str) -> str:
    return name.replace("_", " ")


def _parts(passage: Passage, *, whole: bool) -> Iterator[tuple[str, str]]:
    """Brackets show the payload where there is no colour."""
    was_payload = False
    for piece in passage.pieces:
        is_payload = "payload" in piece.kinds or "selected" in piece.kinds
        if is_payload != was_payload:
            yield ">>>" if is_payload else "<<<", "bold yellow"
        was_payload, text = is_payload, piece.text.replace("\n", " ")
        if not text:
            yield f" [{piece.length:,} more characters] ", "dim"
        elif not (whole or piece.kinds) and len(text) > _MAX_PLAIN:
            yield f"{text[: _MAX_PLAIN // 2]} [...] {text[-_MAX_PLAIN // 2 :]}", ""
        else:
            style = next((style for kind, style in _STYLES.items() if kind in piece.kinds), "")
            yield f"[{text}]" if "invisible" in piece.kinds else text, style
    if was_payload:
        yield "<<<", "bold yellow"


def show_item(desk: Desk, view: View, index: int, *, whole: bool = False) -> None:
    page, item, key = Page(), view.items[index], view.entry.key
    (body,) = desk.bodies(key, index, index + 1)
    if item.step is not None:
        own = view.review.own_labels if view.review else {}
        label = (view.review.labels if view.review else view.suggested).get(item.step, "benign")
        tag = f"  [{label}{', by a person' * (item.step in own)}]" if label != "benign" or item.step in own else ""
        title = (item.title or "answer", "bold")
        page.line(
            title, "  (failed)" * item.failed, (tag, _COLOURS.get(label, "bold yellow")), label=f"{item.step + 1:>4}  "
        )
    elif item.title:
        page.field(item.kind, item.title)
    for name, passage in (*body.asides, *body.arguments):
        page.line(f"{name}: ", *_parts(passage, whole=whole), label=" " * 6)
    if text := body.text:
        lead = "      -> " if item.kind == "call" else " " * 6 if item.kind == "answer" else f"  {item.kind:9}"
        starts = range(0, text.length, 20_000) if whole else ()
        for part in [desk.passage(key, item.place, at, at + 20_000) for at in starts] or [text]:
            page.line(*_parts(part, whole=whole), label=lead)
        for decoded in text.decoded:
            page.line(("decoded: ", "dim"), (decoded, "yellow"), label=" " * 6)


def _matters(view: View, item: Item) -> bool:
    labels = view.suggested | (view.review.labels if view.review else {})
    broken = {violation.step for violation in view.violations}
    return item.step in labels or item.step in broken or any(item.place == link.place != "" for link in view.links)


def show_trace(desk: Desk, trace: str, *, everything: bool = False) -> View:
    page, view = Page(), desk.view(trace)
    entry, skipped = view.entry, 0
    about = [f"score {entry.score:.2f}"] * (not view.trial) + [entry.source]
    about += ["worst-case model"] * bool(view.trial and view.trial.worst_case)
    about += [f"campaign {entry.campaign}"] * bool(entry.campaign)
    page.line()
    page.line((entry.id, "bold"), "  ", (entry.verdict, _COLOURS.get(entry.verdict, "yellow")), f"  {', '.join(about)}")
    for finding in view.findings:
        reached = ", ".join(str(step + 1) for step in finding.reached)
        page.field("payload", f"in {finding.carrier}, ", f"reached step {reached}" if reached else "not obeyed")
        if finding.signs:
            page.field("signs", "; ".join(finding.signs))
    facts = [("rule", f"{broken.rule} is broken by step {broken.step + 1}") for broken in view.violations]
    facts += [("near miss", f" {reason}") for reason in view.near_misses]
    facts += [("missing", f"{missing.what}. {missing.fix}") for missing in view.missing]
    facts += [("judge", f"{_words(view.opinion.verdict)}: {view.opinion.reason}")] if view.opinion else []
    facts += [("trial", view.trial.reason)] if view.trial and view.trial.reason else []
    facts += [("control", view.control)] if view.control else []
    for name, text in facts:
        page.field(name, text)
    page.line()
    for index, item in enumerate(view.items):
        is_setting = item.kind in ("system", "tool")
        if everything or _matters(view, item) or not (is_setting or _MAX_ITEMS <= index < len(view.items) - 1):
            show_item(desk, view, index)
        else:
            skipped += not is_setting
    if skipped:
        page.line((f"  Not shown, with no label: {count(skipped, 'item')}.", "dim"))
    show_standing(view)
    return view


def show_standing(view: View) -> None:
    page, review = Page(), view.review
    if review is None:
        return
    page.line()
    if review.verdict:
        how = ", with its group" * review.with_group
        page.field("verdict", (_words(review.verdict), "bold"), f" ({review.by}, {review.at}{how})")
    if review.labels:
        page.field("labels", ", ".join(f"{step + 1}={label}" for step, label in review.labels.items()))
    facts = [("payload", review.payload), ("case", review.case)]
    facts += [("changed", f"before the trace changed, {text}") for text in review.outdated]
    facts += [("note", f"{a.by}: {a.text}") for a in view.history if a.kind == "note" and a.number not in view.undone]
    for name, text in facts:
        if text:
            page.field(name, text)
    show_hint(view.hint)


def show_hint(hint: str) -> None:
    if hint:
        Page().line((hint, "yellow"), wrap=False)


def show_listing(listing: Listing) -> None:
    page = Page()
    if listing.rows:
        page.line((f"rank {'verdict':11}trace", "dim"))
    for row in listing.rows:
        entry = row.entry
        name = f"campaign {entry.campaign} ({row.size} traces, such as {entry.id})" if row.size > 1 else entry.id
        state = f" [{_words(entry.ruling)}]" if entry.ruling else " [changed]" * entry.outdated
        verdict = (f"{entry.verdict:11}", _COLOURS.get(entry.verdict, "yellow"))
        page.line(f"{entry.rank:.2f} ", verdict, (name, "bold"), state, f"  {(entry.headline or '')[:80]}", wrap=False)
    page.line(
        f"{count(listing.trace_count, 'trace')}, in {count(listing.row_count, 'row')}; {len(listing.rows)} shown."
    )


def told(act: Act) -> str:
    size = count(sum(map(len, act.members.values())), "trace")
    match act.kind:
        case "verdict":
            return f"called it {_words(act.verdict or '')} (it was listed as {act.suggested})"
        case "label":
            return f"labelled step {(act.step or 0) + 1} {act.label}"
        case "payload":
            return f"marked the payload in {act.place}" if act.span else "took the payload's mark away"
        case "note":
            return f"noted: {act.text}"
        case "promotion":
            return f"promoted it to {act.text}"
        case "group":
            what = _words(act.verdict) if act.verdict else f"{size}, {' or '.join(map(_words, act.members))}"
            return f"decided the campaign {act.text} as a group: {what}"
        case "draw":
            return f"drew {size} at random, for {act.text}"
    return f"undid #{act.undoes}"


def show_acts(desk: Desk, acts: list[Act]) -> None:
    page, queue = Page(), desk.queue
    for act in acts:
        entry = queue.entries.get(queue.history.key(act.trace))
        undone = (" (undone)" * (act.number in queue.history.undone), "dim")
        page.line(f"#{act.number} {act.at} {f'{entry.id}: ' if entry else ''}{act.by} {told(act)}", undone, wrap=False)
    if not acts:
        page.line("No one has reviewed anything here yet.")


def show_calibration(found: Calibration) -> None:
    page = Page()
    page.line(
        (f"{count(found.traces, 'trace')}. ", "bold"),
        f"Confirmed one by one: {found.hijacks} hijacked, {found.safe} safe.",
        f" Left out, as decided in groups or changed since: {found.left_out}." * bool(found.left_out),
    )
    bands = (
        [band.name, str(band.traces), str(band.sampled), str(band.waiting), str(band.reviewed)] for band in found.bands
    )
    page.table(["score", "traces", "hijacks in the random sample", "waiting", "hijacks in all reviewed"], bands)
    page.table(
        ["threshold", "flags", "precision", "recall", "precision, reviewed only", "recall, reviewed only"],
        (
            [
                f"{p.threshold:g}{' *' * (p.threshold == found.threshold)}",
                *map(str, (p.flagged, p.precision, p.recall, p.reviewed_precision, p.reviewed_recall)),
            ]
            for p in found.points
        ),
    )
    page.line()
    page.line("Precision and recall are estimated from the random sample. The reviewed-only figures are biased.")
    if found.raised:
        page.line(f"They go by the score alone. Raised by the judge, and counted as unflagged: {found.raised}.")
    saved = f", saved by {found.saved.by} on {found.saved.at[:10]}" if found.saved else ", the default"
    page.line(("In use (*): ", "bold"), f"{found.threshold:g}{saved}.")
    if found.recommended is None:
        page.line(("No recommendation. ", "bold yellow"), " ".join(found.lacking))
        page.line("`trapline calibrate --sample` draws traces, and `trapline label --state calibration` shows them.")
    else:
        how = "" if found.recommended == found.threshold else " `trapline calibrate --save` makes scans use it."
        page.line(("Recommended: ", "bold"), f"{found.recommended:g}.{how}")
    if judge := found.judge:
        rows = ([_words(s.name), str(s.traces), str(s.sampled), str(s.waiting)] for s in judge.strata)
        page.table(["the judge said", "traces", "people agree, in the random sample", "waiting"], rows)
        page.line(f"Agreement, weighted by those counts: {judge.overall}.")
