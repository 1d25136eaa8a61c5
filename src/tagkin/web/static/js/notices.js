// Telling the user what happened: a toast, a report that lists photos, or a lasting banner.

import { byId, element } from "./dom.js";
import { on } from "./events.js";
import { counted, number, sentence, shortened } from "./wording.js";

const MOST_LISTED = 500;
const STOPPED =
  "tagkin has stopped. Your ticks so far are kept: run “tagkin review” again, and open its new link.";
let fading;

export function toast(text, failed = false) {
  byId("toast").textContent = text;
  byId("toast").classList.toggle("failed", failed);
  clearTimeout(fading);
  fading = setTimeout(() => byId("toast").replaceChildren(), failed ? 8000 : 3500);
}

export const complain = (error) => toast(error.message, true);

/** Say which items of a typed or pasted list the server left out. Returns whether there are any. */
export function tellSkipped({ skipped }) {
  const findings = skipped.map(({ name, cause }) => ({ name: shortened(name, 60), cause }));
  const [first] = findings;
  if (findings.length === 1) toast(`“${first.name}” is left out: ${first.cause}`, true);
  else if (first) report(`${counted(findings.length, "item")} left out`, "", findings);
  return Boolean(first);
}

/** Put a list of `{name, cause, tone}` into a box. `tone` is a class for the cause. */
export function showFindings(box, findings) {
  const row = (name, cause, tone) =>
    element("li", {}, element("strong", {}, name), element("span", { class: tone }, cause));
  const rows = findings.slice(0, MOST_LISTED).map((f) => row(f.name, sentence(f.cause), f.tone));
  if (findings.length > MOST_LISTED)
    rows.push(row(`and ${number(findings.length - MOST_LISTED)} more`));
  const list = element("ul", { class: "findings", tabindex: 0, "aria-label": "Photos" }, rows);
  box.replaceChildren(...(rows.length ? [list] : []));
}

/** A job's failures, and then its notes on photos that did succeed. */
export const findingsOf = ({ failures, notes }) => [
  ...failures.map((failure) => ({ ...failure, tone: "excess" })),
  ...notes.map((note) => ({ ...note, cause: `Note: ${note.cause}` })),
];

export function report(title, advice, findings) {
  byId("report-title").textContent = title;
  byId("report-advice").textContent = advice;
  showFindings(byId("report-findings"), findings);
  byId("report").showModal();
}

const troubles = { connection: "", encoding: "" };

function showTrouble(kind, text) {
  if (troubles[kind] === text) return;
  troubles[kind] = text;
  byId("trouble").textContent = troubles.connection || troubles.encoding;
  byId("trouble").hidden = !byId("trouble").textContent;
}

on("connection", (reached) => showTrouble("connection", reached ? "" : STOPPED));
on("status", ({ error }) =>
  showTrouble(
    "encoding",
    error && `Photos cannot be analysed yet, and tagkin keeps trying.\n${error}`,
  ),
);

for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
