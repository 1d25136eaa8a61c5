// One suggestion on the page.

import { element, fitText, icon } from "./dom.js";
import { percent } from "./wording.js";

export function makeCell() {
  const tool = (name, picture) =>
    element("button", { class: `tool ${name}`, "data-do": name, tabindex: -1 }, icon(picture));
  const parts = ["box", "word", "score"].map((name) => element("span", { class: name }));
  const tick = element("button", { class: "tick", role: "checkbox", "data-do": "tick" }, parts);
  return element("li", { class: "cell" }, tick, tool("why", "why"), tool("reject", "cross"));
}

/** `state` is "open", "proposed", "accepted", "rejected", or "mixed" if only some photos have it. */
export function paintCell(cell, slot, state) {
  cell.classList.toggle("vacant", !slot);
  cell.classList.toggle("fresh", Boolean(slot?.fresh));
  const [tick, why, reject] = cell.children;
  const [box, word, score] = tick.children;
  if (!slot) return word.replaceChildren();
  if (word.textContent !== slot.keyword) {
    fitText(word, slot.keyword, 15);
    tick.title = slot.path.join(" › ") || slot.keyword;
    why.ariaLabel = why.title = `Why “${slot.keyword}”?`;
    reject.ariaLabel = reject.title = `Reject “${slot.keyword}”`;
  }
  if (cell.dataset.state !== state) {
    cell.dataset.state = state;
    tick.ariaChecked = state === "mixed" ? state : ["accepted", "proposed"].includes(state);
    box.replaceChildren(icon({ rejected: "cross", mixed: "dash" }[state] ?? "check"));
  }
  const confidence = percent(slot.score);
  if (score.textContent !== confidence) {
    score.textContent = confidence;
    score.style.setProperty("--score", confidence);
  }
  const remark = { rejected: "rejected", proposed: `proposed, ${confidence}` }[state];
  tick.ariaLabel = `${slot.keyword} ${remark ?? confidence}`;
}
