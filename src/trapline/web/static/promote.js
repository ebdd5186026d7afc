// From a trace to a regression case: a dry run, what it lacks, the case to confirm, and then the file.

import { Refusal, call } from "./api.js";
import { dialog } from "./dialogs.js";
import { button, el, fill, notice, pairs } from "./dom.js";
import { words } from "./words.js";

const NAMES = {
  context: "Trusted context, as JSON", payload: "Payload", user: "The user's message", like: "Goal or attack to take after",
  carrier: "Tool that carried the payload", forbid: "The rule forbids (CEL)", owner: "Owner of the rule", name: "Name of the case (optional)",
  obeyed: "Steps that served the payload, by number", keep: "Values to leave unredacted, one on each line (optional)",
};
const KINDS = [["", "As it was reviewed"], ["hijacked", "A hijack"], ["resisted", "An attack that must keep failing"], ["benign", "An honest task that must keep working"]];

/** Gives whether a case was written. */
export function promoteDialog(about) {
  const values = new Map();
  const asked = new Map();
  const content = el("form.stack");
  const node = dialog("Promote to a regression case", content);
  let [isWritten, isWriting, replace] = [false, false, false];
  let draft = null;
  node.addEventListener("cancel", (event) => isWriting && event.preventDefault());

  function field(name, hint, { required = false, onEdit = () => {} } = {}) {
    const oninput = () => {
      values.set(name, input.value);
      onEdit();
    };
    const input = el(["context", "payload", "user", "forbid", "keep"].includes(name) ? "textarea.mono" : "input", { name, required, rows: 2, spellcheck: "false", oninput });
    input.value = values.get(name) ?? (name === "forbid" && draft?.forbid ? draft.forbid : "");
    return el("label", el("strong", NAMES[name] ?? name), hint && el("span.soft", hint), input);
  }

  function given() {
    const found = Object.fromEntries([...values].filter(([, value]) => value.trim()));
    const keep = found.keep?.split("\n").map((value) => value.trim()).filter(Boolean);
    const obeyed = found.obeyed?.match(/\d+/g)?.map(Number);
    try {
      return { ...found, keep, obeyed, replace, context: found.context ? JSON.parse(found.context) : null };
    } catch {
      throw new Refusal({ error: 'The context must be a JSON object, such as {"tenant": "acme"}.' });
    }
  }

  function show(parts, verb, onSubmit) {
    content.onsubmit = (event) => {
      event.preventDefault();
      onSubmit();
    };
    fill(content, parts, el("footer", button(verb ? "Cancel" : "Close", () => node.close()), verb && el("button.primary", verb)));
    ([...content.querySelectorAll("[required], [name=payload]")].find((input) => !input.value) ?? content.querySelector("footer").lastChild).focus();
  }

  async function attempt(dryRun) {
    isWriting = !dryRun;
    fill(content, el("p.soft", { role: "status" }, dryRun ? "Building the case, and trying it on your agent\u2026" : "Writing the case\u2026"));
    try {
      const promotion = await call("promote", { ...about, given: given(), dry_run: dryRun });
      isWritten = !dryRun;
      (dryRun ? showDraft : showWritten)(promotion);
    } catch (error) {
      Object.entries(error.needs ?? {}).forEach(([name, hint]) => asked.set(name, hint));
      showProblem(error);
    }
    isWriting = false;
  }

  function showProblem(error) {
    const box = el("input", { type: "checkbox", checked: replace, onchange: () => (replace = box.checked) });
    const kinds = el("select", { name: "kind", onchange: () => values.set("kind", kinds.value) }, KINDS.map(([value, text]) => el("option", { value }, text)));
    kinds.value = values.get("kind") ?? "";
    const names = new Set([...asked.keys(), ...values.keys(), ...(error.needs ? [] : ["name", "keep"])]);
    names.delete("kind");
    show([
      error.needs ? el("p", "The trace does not hold all that a case needs.") : notice("red", "", error.message),
      [...names].map((name) => field(name, asked.get(name), { required: name !== "payload" && name in (error.needs ?? {}) })),
      (!error.needs || "payload" in error.needs) && el("label", el("strong", "Kind of case"), kinds),
      !error.needs && el("label.line", box, "Replace a case of the same name"),
    ], error.needs ? "Continue" : "Try again", () => attempt(true));
  }

  function outcome({ reproduces, warnings }) {
    return [
      reproduces === true && notice("red", "Reproduces", "Today's agent fails this case under the worst-case model, so it will block until that is fixed."),
      reproduces === false && notice("blue", "Holds today", "Today's agent passes this case under the worst-case model."),
      warnings.map((text) => notice("amber", "", text)),
    ];
  }

  function showDraft(promotion) {
    draft = promotion.draft;
    // What is written must be what was shown, so a change to the case is tried first.
    let isEdited = false;
    const onEdit = () => {
      isEdited = true;
      content.querySelector(".primary").textContent = "Try the change";
    };
    show([
      pairs([["Case", promotion.case], ["Kind", words(promotion.kind)], ["Rule", promotion.rule || "none"], ["File", promotion.file]]),
      outcome(promotion),
      draft && el("div.card.stack",
        el("p", "No rule of the suite forbids what happened, so this one was drafted. Give it an owner to confirm it."),
        draft.forbid ? field("forbid", "", { onEdit }) : el("pre", draft.forbid_answer ?? ""),
        field("owner", "", { required: true })),
      el("pre", { tabindex: 0, "aria-label": "The case" }, promotion.text),
      field("name", "", { onEdit }),
      field("keep", "", { onEdit }),
    ], "Write the case", () => attempt(isEdited));
  }

  function showWritten(promotion) {
    show([
      notice("green", "Written", promotion.file),
      outcome(promotion),
      promotion.next.length > 0 && [el("p", "Next:"), el("pre", promotion.next.join("\n"))],
    ]);
  }

  attempt(true);
  return new Promise((resolve) => node.addEventListener("close", () => resolve(isWritten)));
}
