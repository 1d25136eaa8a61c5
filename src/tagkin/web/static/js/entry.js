// Typing a keyword with completion, or pasting a list.

import { call } from "./api.js";
import { byId, element } from "./dom.js";
import { coalesced } from "./events.js";
import { tellSkipped } from "./notices.js";
import { selection } from "./selection.js";
import { TypedField } from "./typing.js";
import { SEPARATOR, counted, written } from "./wording.js";

const LONGEST_COMPLETED = 100;
const OPEN_QUOTE = /^\s*["“„«][^"“”»]*$/;
const input = byId("entry");
const field = new TypedField(input, add, (...texts) => texts.filter(Boolean).join(", "));
const list = byId("completions");
let options = [];
let active = -1; // none at first, so that Enter adds exactly what was typed

const complete = coalesced(async () => {
  const typed = input.value.trim();
  const query = new URLSearchParams({ typed });
  const wanted = typed && typed.length <= LONGEST_COMPLETED;
  const found = wanted ? await call("GET", `/library/keywords?${query}`).catch(() => []) : [];
  if (typed === input.value.trim()) offer(document.activeElement === input ? found : []);
});

function offer(found, chosen = -1) {
  [options, active] = [found, chosen];
  list.replaceChildren(
    ...options.map((option, index) =>
      element(
        "li",
        { id: `completion-${index}`, role: "option", "aria-selected": String(index === active) },
        element("span", {}, option.path.join(" › ")),
        option.photos > 0 && element("span", { class: "hint" }, counted(option.photos, "photo")),
      ),
    ),
  );
  list.hidden = !options.length;
  input.ariaExpanded = !list.hidden;
  input.setAttribute("aria-activedescendant", active < 0 ? "" : `completion-${active}`);
}

/** Add the keywords in `text`, or the completion that was chosen for it. */
async function add(text = input.value, completion = null) {
  if (!selection.current) return;
  input.value = "";
  offer([]);
  if (!text.trim()) return void (field.unsent = false);
  const change = completion ? { accept: [written(completion)] } : { text };
  const sheet = await field.send(text.replace(/[\t\r\n]+/g, ", "), change);
  if (sheet) tellSkipped(sheet);
}

input.addEventListener("input", (event) => {
  const ended = SEPARATOR.test(input.value.slice(-1)) && !OPEN_QUOTE.test(input.value);
  if (ended && !event.isComposing) add();
  else offer(options);
  field.unsent = Boolean(input.value.trim());
  complete();
});

// The field itself would turn a list's line ends into spaces.
for (const name of ["paste", "drop"]) {
  input.addEventListener(name, (event) => {
    const text = (event.clipboardData ?? event.dataTransfer).getData("text");
    if (!SEPARATOR.test(text)) return;
    event.preventDefault();
    input.setRangeText("");
    add([input.value, text].filter(Boolean).join("\n"));
  });
}

input.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter") add(input.value, options[active]);
  else if (move) offer(options, Math.min(Math.max(active + move, -1), options.length - 1));
  else if (event.key === "Escape" && options.length) offer([]);
  else return;
  event.preventDefault();
});

input.addEventListener("blur", () => offer([]));

list.addEventListener("mousedown", (event) => {
  event.preventDefault(); // keeps the focus in the field
  const option = options[[...list.children].indexOf(event.target.closest("li"))];
  if (option) add(input.value, option);
});
