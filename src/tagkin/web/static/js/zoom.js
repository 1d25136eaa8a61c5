// The photo at one of its pixels to each of the screen's. The pointer or the arrows move over it.

import { previewUrl } from "./api.js";
import { byId } from "./dom.js";
import { on } from "./events.js";
import { releaseFocus } from "./pointer.js";
import { selection } from "./selection.js";
import { isGrid, setView } from "./tiles.js";

const LEAST = 2; // times the size that fits, for a photo that has too few pixels
const frame = byId("zoom");
let spot = [0.5, 0.5]; // as shares of the width and the height

export function toggleZoom() {
  if (closeZoom() || selection.current.problem) return;
  if (isGrid()) setView("single");
  frame.hidden = false;
  byId("zooming").ariaPressed = true;
  frame.focus();
  const preview = byId("picture");
  if (preview.naturalWidth) put(preview.src, preview);
  const [photo, image] = [selection.current, new Image()];
  image.src = previewUrl(photo, "full");
  image.decode().then(
    () => !frame.hidden && photo === selection.current && put(image.src, image),
    closeZoom,
  );
}

/** Returns whether it was open. */
export function closeZoom() {
  if (frame.hidden) return false;
  if (document.activeElement === frame) releaseFocus();
  frame.hidden = true;
  frame.replaceChildren();
  byId("zooming").ariaPressed = false;
  spot = [0.5, 0.5];
  return true;
}

function put(src, { naturalWidth: width, naturalHeight: height }) {
  const fits = Math.min(frame.clientWidth / width, frame.clientHeight / height);
  const scale = Math.max(1 / devicePixelRatio, LEAST * fits);
  const size = { width: scale * width, height: scale * height };
  frame.replaceChildren(Object.assign(new Image(), { src, alt: "", draggable: false }, size));
  pan();
}

function pan(event) {
  const box = byId("stage").getBoundingClientRect();
  if (event) spot = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
  const [x, y] = spot;
  frame.scrollTo(x * (frame.scrollWidth - box.width), y * (frame.scrollHeight - box.height));
}

byId("stage").addEventListener("click", (event) => {
  if (event.detail > 1 || !event.target.closest("#picture, #zoom")) return;
  pan(event);
  toggleZoom();
});
frame.addEventListener("pointermove", pan);
frame.addEventListener("keydown", (e) => e.key.startsWith("Arrow") && e.stopPropagation());
on("current view", closeZoom);
