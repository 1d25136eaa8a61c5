// The title and the description, stored as they are typed.

import { agency } from "./agency.js";
import { byId, classes } from "./dom.js";
import { edit, editing } from "./editing.js";
import { on } from "./events.js";
import { selection } from "./selection.js";
import { counted } from "./wording.js";

const PAUSE = 300; // ms without a key, after which the text is stored

for (const name of ["title", "description"]) {
  const field = byId(name);
  let pause;
  let unsent = false;
  let sending = 0;

  function count() {
    const most = agency[`max_${name}`];
    const length = [...field.value].length;
    const many = selection.photos.size > 1 && `sets ${counted(selection.photos.size, "photo")}`;
    const label = byId(`${name}-count`);
    label.textContent = [many, most && `${length} of ${most}`].filter(Boolean).join(" · ");
    label.className = classes({ excess: most > 0 && length > most });
  }

  /** A text that could not be stored stays in the field, and is sent again with the next chance. */
  async function store() {
    clearTimeout(pause);
    if (!unsent) return;
    const photos = selection.photos;
    unsent = false;
    sending++;
    const text = name === "title" ? field.value.replaceAll("\n", " ") : field.value;
    if (!(await edit({ [name]: text })) && photos === selection.photos) unsent = true;
    sending--;
  }

  // Until its own text has arrived, a photo's field still holds the last photo's.
  field.addEventListener("beforeinput", (event) => editing.sheet || event.preventDefault());
  field.addEventListener("input", () => {
    unsent = true;
    clearTimeout(pause);
    pause = setTimeout(store, PAUSE);
    count();
  });
  field.addEventListener("blur", store);
  addEventListener("pagehide", store);
  on("leaving", store);
  on("agency", count);
  on("sheet", (sheet) => {
    if (!unsent && !sending && field.value !== sheet[name]) field.value = sheet[name];
    count();
  });
}

// The title's field wraps, so that all of it can be read, but a title is one line.
byId("title").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) event.preventDefault();
});
