// The folder's photos, kept in step with the server.

import { call } from "./api.js";
import { announce, coalesced } from "./events.js";
import { prefer, preference } from "./preferences.js";

export const shoot = {
  photos: [], // in the folder's order
  order: [], // as shown; each photo knows its `place` in it
  groups: new Map(), // a group's number, and its photos
  grouped: preference("grouped") !== "no",
  status: { revision: 0, jobs: [] },
};
let timer;
let orderHeld = false;

export const sync = coalesced(async () => {
  clearTimeout(timer);
  try {
    take(await call("GET", `/shoot?since=${shoot.status.revision}`));
  } catch {
    // The banner says that the server is gone, and the next try may find it again.
  }
  const busy = shoot.status.jobs.some((job) => job.running) || shoot.photos.some((p) => p.waiting);
  timer = setTimeout(sync, busy ? 400 : 3000);
});

export function toggleGrouping() {
  shoot.grouped = !shoot.grouped;
  prefer("grouped", shoot.grouped ? "yes" : "no");
  arrange(wantedOrder());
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
  const regrouped = photos.some((photo) => photo.group !== shoot.photos[photo.index]?.group);
  // A photo stays the same object, since the selection holds on to it.
  const changed = photos.map((photo) => Object.assign((shoot.photos[photo.index] ??= {}), photo));
  shoot.status = status;
  if (regrouped) {
    shoot.groups = Map.groupBy(shoot.photos, (photo) => photo.group);
    arrange(orderHeld && !first ? [...new Set([...shoot.order, ...changed])] : wantedOrder());
  }
  if (first) announce("opened", status);
  else if (regrouped) announce("regrouped");
  if (changed.length) announce("photos", changed);
  announce("status", status);
}

const wantedOrder = () => (shoot.grouped ? [...shoot.groups.values()].flat() : [...shoot.photos]);

function arrange(order) {
  shoot.order = order;
  order.forEach((photo, place) => (photo.place = place));
}
