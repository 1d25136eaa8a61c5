// The folder's photos, kept in step with the server.

import { call } from "./api.js";
import { announce, coalesced } from "./events.js";
import { prefer, preference } from "./preferences.js";
import { afterUrgent } from "./priority.js";

export const shoot = {
  files: [], // by their index
  all: [], // in the folder's order, without the RAW files that a JPEG stands for
  photos: [], // the same or, on the library's page, those of the latest search
  order: [], // as shown; each photo knows its `place` in it
  groups: new Map(), // a group's number, and its photos
  grouped: preference("grouped") !== "no",
  status: { revision: 0, jobs: [] },
};
let timer;
let orderHeld = false;
let scope = null; // the photos of a search
let visible = null; // the photos that a filter lets through

export const sync = coalesced(async () => {
  clearTimeout(timer);
  try {
    take(await call("GET", `/shoot?since=${shoot.status.revision}`));
  } catch {
    // The banner says that the server is gone, and the next try may find it again.
  }
  const busy = shoot.status.jobs.some((job) => job.running) || shoot.photos.some((p) => p.waiting);
  timer = setTimeout(() => afterUrgent().then(sync), busy ? 400 : 3000);
});

export function toggleGrouping() {
  shoot.grouped = !shoot.grouped;
  prefer("grouped", shoot.grouped ? "yes" : "no");
  rearrange();
}

/** Show only these photos, or with null all. */
export function restrict(photos) {
  visible = photos && new Set(photos);
  rearrange();
}

/** Let these photos stand for the whole folder. */
export function setScope(photos) {
  [scope, visible] = [photos, null];
  regroup();
  announce("scope");
  rearrange();
  announce("status", { ...shoot.status, changed: false });
}

function regroup() {
  shoot.all = shoot.files.filter((file) => file.jpeg === null);
  shoot.photos = scope?.filter((file) => file.jpeg === null) ?? shoot.all;
  shoot.groups = Map.groupBy(shoot.photos, (photo) => photo.group);
}

/** Show these too, whatever the filter. */
export function include(photos) {
  const known = new Set(scope ?? photos);
  // Undo may go back to a photo of an earlier search.
  if (!photos.every((photo) => known.has(photo))) setScope([...new Set([...scope, ...photos])]);
  if (!visible || photos.every((photo) => visible.has(photo))) return;
  for (const photo of photos) visible.add(photo);
  rearrange();
}

function rearrange() {
  arrange(wantedOrder());
  announce("regrouped");
  announce("photos", []);
  announce("rearranged");
}

/** While the order is held, look-alikes that are found do not move next to each other. */
export function holdOrder(held) {
  orderHeld = held;
  const order = held ? shoot.order : wantedOrder();
  if (order.every((photo, place) => photo === shoot.order[place])) return;
  arrange(order);
  announce("regrouped");
  announce("photos", []);
}

function take({ photos, ...status }) {
  const first = !("name" in shoot.status);
  const regrouped = photos.some(({ index, group, jpeg }) => {
    const known = shoot.files[index];
    return group !== known?.group || jpeg !== known.jpeg;
  });
  // A photo stays the same object, since the selection holds on to it.
  const changed = photos.map((photo) => Object.assign((shoot.files[photo.index] ??= {}), photo));
  shoot.status = status;
  for (const { jpeg, unsaved, conflict } of changed.filter((file) => file.jpeg !== null)) {
    shoot.files[jpeg].unsaved ||= unsaved;
    shoot.files[jpeg].conflict ||= conflict;
  }
  if (regrouped) {
    regroup();
    const paired = new Set(shoot.files.map((file) => file.jpeg));
    for (const photo of shoot.all) photo.raw = paired.has(photo.index);
    const held = [...new Set([...shoot.order, ...(scope ? [] : changed)])].filter(isShown);
    arrange(orderHeld && !first ? held : wantedOrder());
  }
  if (first) announce("opened", status);
  else if (regrouped) announce("regrouped");
  if (changed.length) announce("photos", changed);
  announce("status", { ...status, changed: changed.length > 0 });
}

const isShown = (photo) => photo.jpeg === null && (!visible || visible.has(photo));
const wantedOrder = () =>
  (shoot.grouped ? [...shoot.groups.values()].flat() : shoot.photos).filter(isShown);

function arrange(order) {
  shoot.order = order;
  order.forEach((photo, place) => (photo.place = place));
}
