// Telling the user what happened: a toast, a report that lists photos, or a lasting banner.

import { byId, element } from "./dom.js";
import { on } from "./events.js";
import { number, sentence } from "./wording.js";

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

/** Put a list of `{name, cause}` into a box. `tone` gives each cause's class. */
export function showFindings(box, findings, tone = () => false) {
  const row = (name, cause, kind) =>
    element("li", {}, element("strong", {}, name), element("span", { class: kind }, cause));
  const rows = findings.slice(0, MOST_LISTED).map((f) => row(f.name, sentence(f.cause), tone(f)));
  if (findings.length > MOST_LISTED)
    rows.push(row(`and ${number(findings.length - MOST_LISTED)} more`));
  const list = element("ul", { class: "findings", tabindex: 0, "aria-label": "Photos" }, rows);
  box.replaceChildren(...(rows.length ? [list] : []));
}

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
  showTrouble("encoding", error && `Photos cannot be analysed yet, and tagkin keeps trying.\n${error}`),
);

for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
