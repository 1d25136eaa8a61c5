// Searching the library. The results take the place of a folder's photos.

import { call } from "./api.js";
import { byId, element, showNote, showStatus } from "./dom.js";
import { settled } from "./editing.js";
import { on } from "./events.js";
import { select, selection, show } from "./selection.js";
import { setScope, shoot, sync } from "./shoot.js";
import { focusTiles, setView } from "./tiles.js";
import { showView } from "./views.js";
import { counted, number } from "./wording.js";

const FIRST = 200;
const MOST = 10_000;
const [field, exact, more] = ["query", "exact", "more"].map(byId);
let asked = null; // the latest request

export async function searchFor(words) {
  field.value = words;
  await showView("photos");
  return run({ words, exact: exact.checked, n: FIRST });
}

async function run(request, keepSelection = false) {
  asked = request;
  say("Searching…");
  try {
    await settled();
    const found = await call("POST", "/archive/searches", request);
    await sync();
    if (request !== asked) return;
    const seen = new Set(found.by_looks);
    for (const file of shoot.files) file.byLooks = seen.has(file.index);
    display(
      found.photos.map((index) => shoot.files[index]),
      keepSelection,
    );
    summarise(found, request);
    sessionStorage.setItem("query", request.words);
  } catch (error) {
    if (request !== asked) return;
    display([]); // or the last search's photos would pass for this one's
    showNote(byId("stage-note"), "This search cannot be made", error.message);
    say(error.message, true);
  }
}

function display(photos, keepSelection) {
  const selected = [...selection.photos];
  setScope(photos);
  const advice = "A photo has to match every word. Try fewer, or put OR between them.";
  if (!photos.length) return showNote(byId("stage-note"), "No photo matches", advice);
  if (keepSelection && selected.every((photo) => photos.includes(photo))) select(selected);
  else show(shoot.order[0]);
  if (!keepSelection) setView("grid");
}

function summarise({ listed, away, total, is_exact, by_looks }, { like, n }) {
  const isCut = listed === n && (total > n || !is_exact);
  const all = `${is_exact ? "" : "at least "}${counted(total, "photo")}`;
  const parts = [
    like ? "The most alike first" : isCut ? `The first ${number(listed)} of ${all}` : all,
    by_looks.length && `${number(by_looks.length)} by looks`,
    away && `${number(away)} not shown, with no file here`,
  ];
  say(parts.filter(Boolean).join(" · "));
  more.hidden = !isCut || Boolean(like) || n === MOST;
  more.textContent = total > MOST ? `Show ${number(MOST)}` : "Show all";
  if (away && away === listed)
    showNote(byId("stage-note"), "These photos’ files are not here", "Is their drive plugged in?");
  if (!total && !field.value.trim())
    showNote(byId("stage-note"), "Your library is empty", "Add a keyworded folder to begin.");
}

function say(text, failed = false) {
  more.hidden = true;
  byId("found").title = text;
  showStatus(byId("found"), text, failed);
}

const unsavedElsewhere = () => {
  const shown = new Set(shoot.photos);
  return shoot.all.filter((photo) => photo.unsaved && !shown.has(photo));
};

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  searchFor(field.value);
});
exact.addEventListener("change", () => searchFor(field.value));
more.addEventListener("click", () => run({ ...asked, n: MOST }, true));
byId("query-help").addEventListener("click", () => byId("queries").showModal());
byId("more-like").addEventListener("click", () => {
  field.value = "";
  run({ words: "", like: selection.current.id, n: FIRST });
});
byId("elsewhere").addEventListener("click", async () => {
  await showView("photos");
  [asked, field.value] = [null, ""];
  display(shoot.all.filter((photo) => photo.unsaved));
  say("The photos with unsaved edits");
  focusTiles();
});

for (const example of byId("queries").querySelectorAll("dt")) {
  const words = example.textContent;
  const onclick = () => (byId("queries").close(), searchFor(words));
  example.replaceChildren(element("button", { class: "quiet", onclick }, words));
}

on("scope", () => document.body.classList.toggle("empty", !shoot.photos.length));
on("status rearranged", () => {
  const count = unsavedElsewhere().length;
  byId("elsewhere").hidden = !count;
  byId("elsewhere").textContent = `${number(count)} more unsaved`;
});
on("rename-ended restore-ended", () => asked && run(asked, true));
on("add-ended", () => shoot.photos.length || searchFor(field.value));

searchFor(sessionStorage.getItem("query") ?? "");
