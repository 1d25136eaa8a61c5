// The title and the description, stored as they are typed.

import { agency } from "./agency.js";
import { byId, classes } from "./dom.js";
import { editing, readSheet } from "./editing.js";
import { on } from "./events.js";
import { selectedIds, selection } from "./selection.js";
import { TypedField } from "./typing.js";
import { counted } from "./wording.js";

const PAUSE = 300; // ms without a key, after which the text is stored

const joined = (...texts) => texts.filter(Boolean).join(" ");
/** The text that all the selected photos share. */
const shared = (sheet, name) => (sheet.mixed.includes(name) ? "" : sheet[name]);

for (const name of ["title", "description"]) {
  const input = byId(name);
  const field = new TypedField(input, store, (refused, typedSince) => typedSince || refused);
  let pause;
  let sending = 0;
  let writing = false; // the user has typed since entering the field, so it is theirs
  let early = false; // typed before the photo's own text had arrived, which it must not replace

  async function store() {
    clearTimeout(pause);
    if (!field.unsent || !selection.current) return;
    const text = name === "title" ? input.value.replaceAll("\n", " ") : input.value;
    const photos = selectedIds();
    const appended = async () => ({ [name]: joined(shared(await readSheet(photos), name), text) });
    const change = early ? appended : { [name]: text.trim() && text };
    if (early) early = writing = false; // the field has yet to show the whole text
    sending++;
    await field.send(input.value, change);
    sending--;
    paint();
  }

  function paint() {
    const { sheet } = editing;
    const many = selection.photos.size > 1 && counted(selection.photos.size, "photo");
    if (sheet && early) [input.value, early] = [joined(shared(sheet, name), input.value), false];
    if (sheet && !field.unsent && !sending && !writing && input.value !== shared(sheet, name))
      input.value = shared(sheet, name);
    input.placeholder = sheet?.mixed.includes(name)
      ? `These differ. Type one for all ${many}.`
      : "";

    const [most, length] = [agency[`max_${name}`], [...input.value].length];
    const label = byId(`${name}-count`);
    const facts = [many && `sets ${many}`, most && `${length} of ${most}`];
    label.textContent = facts.filter(Boolean).join(" · ");
    label.className = classes({ excess: most > 0 && length > most });
  }

  input.addEventListener("input", () => {
    early ||= !editing.sheet;
    writing = true;
    clearTimeout(pause);
    if (!early) pause = setTimeout(store, PAUSE);
    paint();
  });
  input.addEventListener("blur", () => {
    writing = false;
    store();
    paint();
  });
  on("selection", () => (writing = false));
  on("agency selection", paint);
  on("sheet", () => {
    if (early) pause = setTimeout(store, PAUSE);
    paint();
  });
}

// The title's field wraps, so that all of it can be read, but a title is one line.
byId("title").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) event.preventDefault();
});
