// The proposed words, after the photo's own keywords.

import { byId, element, icon } from "./dom.js";
import { edit } from "./editing.js";
import { on } from "./events.js";
import { proposal, withdraw } from "./proposals.js";
import { written } from "./wording.js";

const list = byId("proposed");
let shown = "";

function chip(entry) {
  const button = (kind, label, verdict, content) => {
    const onclick = () => {
      edit({ [verdict]: [written(entry)] });
      withdraw([entry]);
    };
    const attributes = { class: kind, tabindex: -1, "aria-label": label, title: label, onclick };
    return element("button", attributes, content);
  };
  return element(
    "li",
    { class: "chip" },
    button("keep", `Keep “${entry.keyword}”`, "accept", entry.keyword),
    button("tool", `Drop “${entry.keyword}”`, "reject", icon("cross")),
  );
}

on("proposed", () => {
  // New elements would swallow a click that has begun on the old ones.
  const showing = JSON.stringify(proposal.words.map(written));
  if (showing === shown) return;
  shown = showing;
  list.replaceChildren(...proposal.words.map(chip));
  byId("proposed-box").hidden = !proposal.words.length;
});
