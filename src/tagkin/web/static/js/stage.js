// The large photo and the line under it. Its neighbours in the strip are fetched ahead.

import { previewUrl } from "./api.js";
import { byId, fitText, showNote } from "./dom.js";
import { coalesced, on } from "./events.js";
import { afterUrgent } from "./priority.js";
import { selection } from "./selection.js";
import { shoot } from "./shoot.js";
import { isGrid } from "./tiles.js";
import { number, sentence } from "./wording.js";

const LARGE = 1600; // the long edge of a large preview, in pixels
const KEPT = 6;
const note = byId("stage-note");
const images = new Map(); // by URL, the oldest first; holding them keeps them decoded

function imageOf(photo) {
  const { clientWidth, clientHeight } = byId("stage");
  const sharp = Math.max(clientWidth, clientHeight) * devicePixelRatio <= 1.15 * LARGE;
  const url = previewUrl(photo, sharp ? "large" : "huge");
  const image = images.get(url) ?? new Image();
  images.delete(url);
  images.set(url, image);
  if (images.size > KEPT) images.delete(images.keys().next().value);
  return [image, url];
}

async function fetched(photo) {
  const [image, url] = imageOf(photo);
  image.src ||= url;
  return image.decode().then(
    () => image,
    () => void images.delete(url),
  );
}

function put(image, photo) {
  Object.assign(image, { id: "picture", alt: photo.name });
  byId("picture").replaceWith(image);
}

// One at a time, so that a held key does not queue up a preview of every photo passed.
const sharpen = coalesced(async () => {
  const photo = selection.current;
  const image = await fetched(photo);
  if (photo !== selection.current) return;
  if (!image) return showProblem(photo);
  put(image, photo);
  fetchAhead();
});

const fetchAhead = coalesced(async () => {
  await new Promise((resume) => setTimeout(resume)); // until its suggestions have been asked for
  const photo = selection.current;
  for (const places of photo ? [1, 2, -1] : []) {
    await afterUrgent();
    const other = shoot.order[photo.place + places];
    if (other && !other.problem && photo === selection.current) await fetched(other);
  }
});

function showPhoto() {
  const photo = selection.current;
  if (!photo || isGrid()) return;
  showNote(note);
  const [image] = imageOf(photo);
  if (image.naturalWidth && image.complete) {
    put(image, photo);
    fetchAhead();
  } else {
    const thumbnail = byId(`tile-${photo.index}`)?.querySelector("img[src]:not([hidden])");
    put(thumbnail?.cloneNode() ?? Object.assign(new Image(), { hidden: true }), photo);
    sharpen();
  }
}

function showProblem(photo) {
  byId("picture").hidden = true;
  const cause = photo.problem ? sentence(photo.problem) : "It may have been moved or damaged.";
  showNote(note, "This photo cannot be shown", `${cause} Press N for the next one.`);
}

function describe() {
  const { current, photos } = selection;
  if (!current) return;
  const alike = shoot.groups.get(current.group) ?? [];
  fitText(byId("file-name"), current.name, 60).title = current.name;
  byId("file-place").textContent =
    photos.size > 1
      ? `${number(photos.size)} selected`
      : `${number(current.place + 1)} of ${number(shoot.order.length)}`;
  byId("with-raw").hidden = !current.raw;
  byId("is-done").hidden = !current.done;
  byId("select-alike").hidden = alike.every((photo) => photos.has(photo));
  byId("select-alike").textContent = `Select ${number(alike.length)} similar`;
  byId("grouping").ariaPressed = shoot.grouped;
  if (current.problem) showProblem(current);
}

on("current view", showPhoto);
on("regrouped rearranged", () => isGrid() || fetchAhead());
on("selection photos", describe);
on("opened", () => {
  document.body.classList.toggle("empty", !shoot.photos.length);
  if (shoot.photos.length || shoot.status.is_library) return;
  const formats = "JPEG, PNG, TIFF, WebP, AVIF, HEIC or RAW files";
  showNote(
    note,
    "There are no photos in this folder",
    `Run “tagkin review” on a folder with ${formats}.`,
  );
});
