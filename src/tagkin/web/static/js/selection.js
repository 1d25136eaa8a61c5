// The photo on screen, and the others that edits also apply to.

import { announce, on } from "./events.js";
import { include, shoot } from "./shoot.js";

// No edit applies to the `unreadable` photos of a range, but an export has to account for them.
export const selection = { current: null, photos: new Set(), unreadable: [] };
let anchor = null;

/** Ids for the API, the photo on screen first. */
export const selectedIds = () =>
  [...new Set([selection.current, ...selection.photos])].map((p) => p.id);

export const selectionKey = () => selectedIds().join();

export function select(photos, current = selection.current) {
  if (!current) return;
  const moved = current !== selection.current;
  announce("leaving");
  include([current, ...photos]);
  selection.current = current;
  selection.photos = new Set([...photos.filter((photo) => !photo.problem), current]);
  selection.unreadable = photos.filter((photo) => !selection.photos.has(photo));
  if (moved) announce("current", current);
  announce("selection");
}

export function show(photo) {
  anchor = photo;
  select([], photo);
}

export function extendTo(photo) {
  const [from, to] = [anchor.place, photo.place].sort((a, b) => a - b);
  select(shoot.order.slice(from, to + 1), photo);
}

export function toggle(photo) {
  const others = [...selection.photos].filter((other) => other !== photo);
  if (!selection.photos.has(photo)) select(others, (anchor = photo));
  else if (others.length) select(others, photo === selection.current ? others.at(-1) : undefined);
}

export function step(places, go = show) {
  const place = Math.min(Math.max(selection.current.place + places, 0), shoot.order.length - 1);
  go(shoot.order[place]);
}

export const selectAlike = (photo = selection.current) =>
  select(shoot.groups.get(photo.group) ?? [], photo);

/** The unselected photos that pass a test, from the one on screen and round at the end. */
export function following(test) {
  const place = selection.current?.place ?? 0;
  const round = [...shoot.order.slice(place), ...shoot.order.slice(0, place)];
  return round.filter((photo) => test(photo) && !selection.photos.has(photo));
}

export const toDo = () => following((photo) => !photo.done && !photo.problem);

// A RAW file leaves the strip when its JPEG turns up.
on("regrouped", () => {
  const jpeg = shoot.files[selection.current?.jpeg];
  if (jpeg) show(jpeg);
});

let remembering;
on("current", (photo) => {
  // Browsers limit how often the address may change, and a held key would pass that.
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `#${photo.id}`), 100);
});

on("opened", () => {
  show(
    shoot.photos.find((photo) => `#${photo.id}` === location.hash) ?? toDo()[0] ?? shoot.order[0],
  );
});
