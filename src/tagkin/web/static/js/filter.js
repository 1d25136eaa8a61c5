// Showing only the photos that need something, and jumping to the next of them.

import { agency } from "./agency.js";
import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { settled } from "./editing.js";
import { coalesced, on } from "./events.js";
import { complain, toast } from "./notices.js";
import { following, selection, show } from "./selection.js";
import { include, restrict, shoot, sync } from "./shoot.js";
import { sentence } from "./wording.js";

const FILTERS = {
  all: ["All photos", (photo) => !photo.done && !photo.problem],
  open: ["Not done", (photo) => !photo.done && !photo.problem],
  unsaved: ["Unsaved", (photo) => photo.unsaved],
  bare: ["No keywords", (photo) => !photo.keywords && !photo.problem],
  refused: ["Would be refused", (photo) => photo.id in refusals],
  damaged: ["Damaged", (photo) => Boolean(photo.problem)],
};
const menu = byId("filter");
let refusals = {}; // causes, by a photo's id

const matches = (photo) => FILTERS[menu.value][1](photo);

/** The next photo that the filter is for, or without one the next that is not done. */
export async function jump() {
  if (menu.value !== "all") await update();
  const [next] = following(matches);
  if (next) show(next);
  else toast("There is no other such photo.");
}

async function update() {
  await settled();
  await sync();
  await check();
}

// A photo that has been put right stays in the strip until the filter is chosen again.
const check = coalesced(async () => {
  if (menu.value === "refused")
    refusals = await call("POST", "/shoot/refusals", { agency: agency.name });
  if (menu.value !== "all") include(shoot.photos.filter(matches));
  explain();
});

function explain() {
  const cause = menu.value === "refused" && refusals[selection.current?.id];
  byId("refusal").hidden = !cause;
  byId("refusal").textContent = cause ? sentence(cause) : "";
}

async function choose() {
  if (menu.value !== "all") await update().catch(complain);
  const photos = menu.value === "all" ? [] : shoot.photos.filter(matches);
  if (!photos.length && menu.value !== "all") {
    toast(`There is no photo under “${FILTERS[menu.value][0]}”.`);
    menu.value = "all";
  }
  if (photos.length) show(photos.includes(selection.current) ? selection.current : photos[0]);
  restrict(photos.length ? photos : null);
  explain();
}

menu.append(...Object.entries(FILTERS).map(([value, [name]]) => element("option", { value }, name)));
menu.addEventListener("change", choose);
on("agency", () => menu.value === "refused" && choose());
on("status", ({ changed }) => changed && check().catch(complain));
on("scope", () => (menu.value = "all"));
on("current", explain);
