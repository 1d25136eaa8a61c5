// The selection's keywords in order, counted against the agency's limits.

import { agency } from "./agency.js";
import { byId, classes, element, icon } from "./dom.js";
import { reorderByDragging } from "./dragging.js";
import { edit, editing } from "./editing.js";
import { on } from "./events.js";
import { nameOf } from "./keys.js";
import { proposal } from "./proposals.js";
import { selection } from "./selection.js";
import { focusSuggestions } from "./suggestions.js";
import { explain } from "./why.js";
import { number, sameness, written } from "./wording.js";

const MOVES = {
  arrowleft: -1,
  arrowup: -1,
  arrowright: 1,
  arrowdown: 1,
  home: -Infinity,
  end: Infinity,
};
const list = byId("keywords");
let entries = [];
let shown = "";
let cursor = 0;

const isMany = () => selection.photos.size > 1;
/** Whether it takes a place in the CSV. */
const counts = (entry) => !entry.private && !entry.repeats;
const within = (index) => Math.max(Math.min(index, entries.length - 1), 0);

export const focusKeywords = () => list.children[cursor]?.firstChild.focus();

/** While another selection's keywords are still shown, they must not be acted on. */
function change(what) {
  if (editing.sheet) edit(what);
}

function move(from, to) {
  if (isMany() || !editing.sheet || from === to) return;
  entries.splice(to, 0, ...entries.splice(from, 1));
  [cursor, shown] = [to, ""];
  edit({ order: entries.map((entry) => entry.keyword) });
  paint();
}

function paint() {
  const focused = list.contains(document.activeElement);
  const exported = entries.filter(counts);
  cursor = within(cursor);
  list.replaceChildren(
    ...entries.map((entry, index) => chip(entry, index, exported.indexOf(entry) + 1)),
  );
  if (focused) entries.length ? focusKeywords() : focusSuggestions();
  byId("keywords-hint").textContent = hint();
}

function chip(entry, index, rank) {
  const { keyword, photos } = entry;
  const ranked = !isMany() && rank > 0;
  const top = ranked && rank <= agency.top_keywords;
  const over = ranked && agency.max_keywords > 0 && rank > agency.max_keywords;
  const partial = photos < selection.photos.size;
  const title = [entry.path.join(" › "), remarkOn(entry, over)].filter(Boolean).join(": ");
  const tool = (label, picture, what) =>
    element(
      "button",
      {
        class: "tool",
        tabindex: -1,
        "aria-label": label,
        title: label,
        onclick: () => change(what),
      },
      icon(picture),
    );
  const label = element(
    "button",
    { class: "label", tabindex: index === cursor ? 0 : -1, title, onfocus: () => (cursor = index) },
    top && element("span", { class: "rank" }, rank),
    entry.private && icon("lock"),
    element("span", { class: "word" }, keyword),
    partial && element("span", { class: "share" }, `${photos}/${selection.photos.size}`),
  );
  return element(
    "li",
    { class: classes({ chip: true, top, over, partial, repeated: entry.repeats }) },
    label,
    partial && tool(`Apply “${keyword}” to all`, "plus", { accept: [written(entry)] }),
    tool(`Remove “${keyword}”`, "cross", { remove: [keyword] }),
  );
}

function remarkOn(entry, over) {
  if (entry.private) return `never exported (${entry.why})`;
  if (entry.repeats) return "another spelling of an earlier keyword, so exported once";
  return over && "over the limit";
}

function hint() {
  if (proposal.words.length) return "";
  if (!entries.length) return "None yet. Tick suggestions, or type your own.";
  if (isMany()) return "A dashed keyword is on only some of the selected photos.";
  const top = agency.top_keywords ? `The first ${agency.top_keywords} weigh most. ` : "";
  return `${top}Drag to reorder.`;
}

function paintCount({ keywords, own }) {
  const proposed = proposal.words.length;
  const count = keywords.slice(0, own).filter(counts).length + proposed;
  const { min_keywords: least, max_keywords: most } = agency;
  const tone = classes({ warning: count < least, excess: most > 0 && count > most });
  const remark = { warning: `, needs ${least}`, excess: `, ${count - most} over` }[tone] ?? "";
  const sum = proposed ? `${count - proposed} + ${proposed}` : count;
  byId("keyword-count").textContent = `${sum}${most ? ` of ${most}` : ""}${remark}`;
  byId("keyword-count").className = tone;
  Object.assign(byId("keyword-bar"), { className: tone, max: most || 1, value: most ? count : 0 });
}

function paintRejected(sheet) {
  // Allowing a word again would also take it off another selected photo that has it.
  const held = new Set(sheet.keywords.map((entry) => sameness(entry.keyword)));
  const rejected = sheet.rejected.filter((word) => !held.has(sameness(word)));
  const box = byId("rejected");
  const focused = [...box.children].indexOf(document.activeElement);
  const button = (word) => {
    const label = `Allow “${word}” again`;
    const onclick = () => change({ remove: [word] });
    return element("button", { class: "quiet", "aria-label": label, title: label, onclick }, word);
  };
  byId("rejected-box").hidden = !rejected.length;
  byId("rejected-count").textContent = `${number(rejected.length)} rejected`;
  box.replaceChildren(...rejected.map(button));
  if (focused >= 0)
    box.lastChild ? (box.children[focused] ?? box.lastChild).focus() : focusSuggestions();
}

on("sheet agency", () => {
  if (!editing.sheet) return;
  // New elements would swallow a click or a drag that has begun on the old ones.
  const { keywords, own, rejected } = editing.sheet;
  const showing = JSON.stringify([keywords, own, rejected, agency.name]);
  if (showing === shown) return;
  const grown = shown && keywords.length > entries.length;
  [shown, entries] = [showing, [...keywords]];
  paint();
  if (grown) list.parentElement.scrollTop = list.offsetHeight; // new words come last
  paintCount(editing.sheet);
  paintRejected(editing.sheet);
});

on("sheet proposed", () => {
  byId("keywords-hint").textContent = hint();
  if (editing.sheet) paintCount(editing.sheet);
});

on("selection sheet", () => (byId("keywording").ariaBusy = !editing.sheet));

on("selection", () => {
  shown = "";
  list.parentElement.scrollTop = 0;
});

reorderByDragging(list, move);

for (const aside of list.parentElement.querySelectorAll("details"))
  aside.addEventListener("toggle", () => aside.scrollIntoView({ block: "nearest" }));

list.addEventListener("keydown", (event) => {
  const entry = entries[cursor];
  const key = nameOf(event);
  const places = MOVES[key.replace("shift+", "")];
  if (places) {
    const to = within(cursor + places);
    if (event.shiftKey) move(cursor, to);
    else cursor = to;
    paint();
  } else if (event.repeat)
    return; // a held key would go on to the next keyword
  else if (key === "delete" || key === "backspace") change({ remove: [entry.keyword] });
  else if (key === "x") change({ remove: [entry.keyword], reject: [entry.keyword] });
  else if (key === "w") explain(entry.keyword, true);
  else if ((key === "enter" || key === " ") && isMany()) change({ accept: [written(entry)] });
  else return;
  event.preventDefault();
});
