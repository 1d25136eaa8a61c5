// "Why this word?": the neighbours that voted for it, any of which can be struck out.

import { neighbourUrl, previewUrl } from "./api.js";
import { byId, element, fitText } from "./dom.js";
import { ask, edit } from "./editing.js";
import { coalesced, on } from "./events.js";
import { complain } from "./notices.js";
import { selection } from "./selection.js";
import { percent } from "./wording.js";

const panel = byId("why");
const list = byId("voters");
let word = null;
let opener = null;
let cards = new Map(); // by photo, in the order shown, which a strike does not change

/** A photo of this folder goes by its tile's id, and any other by its number in the library. */
const idOf = (voter) => voter.photo ?? voter.id;

export async function explain(keyword, takeFocus) {
  [word, opener, cards] = [keyword, document.activeElement, new Map()];
  list.replaceChildren();
  await update();
  if (takeFocus) (list.querySelector("button") ?? panel).focus();
}

/** Returns whether it was open. */
export function closeWhy() {
  if (word === null) return false;
  if (panel.contains(document.activeElement)) opener.focus();
  word = null;
  return (panel.hidden = true);
}

const update = coalesced(async () => {
  const asked = word;
  if (asked === null) return;
  const answer = await ask(selection.current, { n: 1, why: asked }).catch(complain);
  if (!answer || asked !== word) return;
  const { voters, struck } = answer;
  for (const voter of [...voters, ...struck]) {
    if (!cards.has(idOf(voter))) cards.set(idOf(voter), list.appendChild(card(voter)));
  }
  for (const [id, shown] of cards) {
    const out = struck.some((voter) => idOf(voter) === id);
    shown.classList.toggle("struck", out);
    shown.lastChild.textContent = out ? "Restore" : "Strike out";
    shown.lastChild.ariaLabel = `${shown.lastChild.textContent} ${shown.dataset.name}`;
  }
  fitText(byId("why-title"), `Why “${word}”?`, 30);
  byId("why-summary").textContent = summary(answer);
  panel.hidden = false;
});

function summary({ voters, struck }) {
  if (voters.length) return "These similar photos carry it. Strike out any that do not belong.";
  if (struck.length) return "You have struck out every similar photo that carries it.";
  return "No similar photo carries it. It comes from the picture itself, or from your ticks.";
}

function card(voter) {
  const { photo, name, score, keywords = [] } = voter;
  const id = idOf(voter);
  const src = photo ? previewUrl({ id }, "small") : neighbourUrl(id);
  const picture = element("img", { src, alt: "", loading: "lazy" });
  picture.addEventListener("error", () => picture.replaceWith("No preview"));
  const likeness = [score > 0 && `${percent(score)} alike`, photo && "this folder"];
  const judge = () => {
    const verdict = cards.get(id).classList.contains("struck") ? "restore" : "strike";
    edit({ [verdict]: [id] });
  };
  return element(
    "li",
    { "data-name": name },
    element("div", { class: "frame", title: keywords.join(", ") }, picture),
    fitText(element("p", { class: "name", title: name }), name, 24),
    element("p", { class: "alike" }, likeness.filter(Boolean).join(", ")),
    element("button", { onclick: judge }),
  );
}

on("ranking", update);
on("current", closeWhy);
byId("why-close").addEventListener("click", closeWhy);

list.addEventListener("keydown", (event) => {
  const side = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  if (!side) return;
  event.preventDefault();
  event.target.closest("li")?.[side]?.lastChild.focus();
});
