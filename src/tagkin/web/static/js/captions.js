// The title and the description, stored as they are typed. An empty field shows its draft.

import { agency } from "./agency.js";
import { byId, classes } from "./dom.js";
import { editing, readSheet } from "./editing.js";
import { on } from "./events.js";
import { proposal } from "./proposals.js";
import { selectedIds, selection } from "./selection.js";
import { TypedField } from "./typing.js";
import { counted, sentence } from "./wording.js";

const PAUSE = 300; // ms without a key, after which the text is stored

const joined = (...texts) => texts.filter(Boolean).join(" ");
/** The text that all the selected photos share. */
const shared = (sheet, name) => (sheet.mixed.includes(name) ? "" : sheet[name]);

const NAMES = ["title", "description"];
const isDraft = (name) => byId(name).classList.contains("drafted");
let draftedWith = null; // the photo's keywords, when its draft was first shown

/** The drafts that are on screen, by the name of their field. */
export const shownDrafts = () =>
  Object.fromEntries(NAMES.filter(isDraft).map((name) => [name, byId(name).value]));

/** Whether the photo on screen has no text so far, and a draft may still come. */
export const awaitsDraft = () =>
  (proposal.drafting || !proposal.caption) && NAMES.every((name) => !byId(name).value);

function paintStatus() {
  const { caption, drafting } = proposal;
  const drafted = NAMES.some(isDraft);
  const words = JSON.stringify(editing.sheet?.keywords.map((entry) => entry.keyword));
  draftedWith = drafted ? (draftedWith ?? words) : null;
  const said = drafting ? "Drafting…" : drafted ? "A draft, yours after Done" : "";
  const status = byId("draft-status");
  status.textContent = status.title = caption?.note ? sentence(caption.note) : said;
  const redraft = byId("redraft");
  redraft.disabled = selection.photos.size > 1 || NAMES.every((name) => editing.sheet?.[name]);
  redraft.classList.toggle("due", drafted && words !== draftedWith);
}

for (const name of NAMES) {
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
    if (sheet && !field.unsent && !sending && !writing) {
      const draft = (!shared(sheet, name) && proposal.caption?.[name]) || "";
      const text = draft || shared(sheet, name);
      input.classList.toggle("drafted", Boolean(draft));
      if (input.value !== text) {
        input.value = text;
        if (draft && document.activeElement === input) input.select();
      }
    } else if (!sheet) input.classList.remove("drafted");
    input.placeholder = sheet?.mixed.includes(name)
      ? `These differ. Type one for all ${many}.`
      : "";

    const [most, length] = [agency[`max_${name}`], [...input.value].length];
    const label = byId(`${name}-count`);
    const least = agency[`min_${name}_words`];
    const short = length > 0 && input.value.trim().split(/\s+/).length < least;
    const size = short ? `needs ${least} words` : most && `${length} of ${most}`;
    const facts = [many && `sets ${many}`, size];
    label.textContent = facts.filter(Boolean).join(" · ");
    label.className = classes({ excess: short || (most > 0 && length > most) });
    paintStatus();
  }

  input.addEventListener("input", () => {
    early ||= !editing.sheet;
    writing = true;
    input.classList.remove("drafted");
    if (proposal.caption) proposal.caption[name] = "";
    clearTimeout(pause);
    if (!early) pause = setTimeout(store, PAUSE);
    paint();
  });
  input.addEventListener("blur", () => {
    writing = false;
    store();
    paint();
  });
  input.addEventListener("focus", () => isDraft(name) && input.select()); // so typing replaces it
  on("selection", () => (writing = false));
  on("drafted", (anew) => anew && (draftedWith = null));
  on("agency selection drafted", paint);
  on("sheet", () => {
    if (early) pause = setTimeout(store, PAUSE);
    paint();
  });
}

// The title's field wraps, so that all of it can be read, but a title is one line.
byId("title").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) event.preventDefault();
});
