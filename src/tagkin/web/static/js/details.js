// What only agencies are told of a photo: its categories, editorial use, and releases.

import { agency } from "./agency.js";
import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { edit, editing } from "./editing.js";
import { coalesced, on } from "./events.js";
import { proposal } from "./proposals.js";
import { selection } from "./selection.js";
import { TypedField } from "./typing.js";
import { written } from "./wording.js";

const PAUSE = 250; // ms without a change, after which the category is guessed again
const menus = [...byId("categories").children];
const releases = byId("releases");
const field = new TypedField(releases, store, (refused, typedSince) => typedSince || refused);
let guessed = [];
let pause;

const differs = (name) => editing.sheet?.mixed.includes(name);
const chosen = () => (!differs("categories") && editing.sheet?.categories[agency.name]) || [];

export function toggleEditorial() {
  if (editing.sheet) edit({ editorial: differs("editorial") || !editing.sheet.editorial });
}

function store() {
  if (field.unsent) field.send(releases.value, { releases: [releases.value] });
}

function paint() {
  const { sheet } = editing;
  const names = chosen();
  menus.forEach((menu, place) => {
    menu.hidden = !agency.categories?.length || place >= (agency.max_categories || Infinity);
    menu.disabled = !sheet;
    if (!menu.options.length) return;
    const guess = !names.length && guessed[place];
    const none = place ? "No second category" : "Guess the category";
    const label = differs("categories") ? "These differ" : guess ? `${guess} (guess)` : none;
    if (menu.options[0].text !== label) menu.options[0].text = label;
    if (menu.value !== (names[place] ?? "")) menu.value = names[place] ?? "";
    menu.classList.toggle("drafted", !menu.value);
  });
  byId("editorial").ariaPressed = differs("editorial") ? "mixed" : Boolean(sheet?.editorial);
  releases.placeholder = differs("releases") ? "The releases differ" : "Releases";
  releases.readOnly = !sheet; // or typing would replace those that have yet to be shown
  if (sheet && !field.unsent && document.activeElement !== releases)
    releases.value = differs("releases") ? "" : sheet.releases.join(", ");
}

const guess = coalesced(async () => {
  const [photo, name] = [selection.current, agency.name];
  if (!photo || selection.photos.size > 1 || !agency.categories?.length) return;
  const request = { agency: name, proposed: proposal.words.map(written) };
  const path = `/shoot/photos/${photo.id}/categories`;
  const found = await call("POST", path, request).catch(() => []);
  if (photo !== selection.current || name !== agency.name || selection.photos.size > 1) return;
  guessed = found;
  paint();
});

on("agency", () => {
  const option = (name) => element("option", { value: name }, name);
  for (const menu of menus) menu.replaceChildren(...["", ...agency.categories].map(option));
});
on("agency selection", () => (guessed = []));
on("agency selection sheet", paint);
on("agency ranking", () => {
  clearTimeout(pause);
  pause = setTimeout(guess, PAUSE);
});

for (const menu of menus) {
  menu.addEventListener("change", () => {
    // Choosing a second category settles the first as it is shown.
    const first = menus[0].value || (menu !== menus[0] && guessed[0]);
    const names = (first || menu !== menus[0]) && [first, ...menus.slice(1).map((m) => m.value)];
    edit({ categories: { [agency.name]: (names || []).filter(Boolean) } });
  });
}
releases.addEventListener("change", store);
releases.addEventListener("blur", store);
