// Binding the actions to keys and buttons, and listing them under "?".

import { SECTIONS } from "./actions.js";
import { byId, element } from "./dom.js";
import { nameOf } from "./keys.js";
import { complain } from "./notices.js";
import { selection } from "./selection.js";

const MOD = /Mac|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";
const actions = Object.assign({}, ...Object.values(SECTIONS));
const byKey = new Map(Object.values(actions).flatMap((a) => (a.keys ?? []).map((key) => [key, a])));
// Where no panel takes the arrows, they go through the photos.
byKey.set("arrowright", actions.next).set("arrowleft", actions.previous);

async function run(action) {
  try {
    if (selection.current || action.always) await action.run();
  } catch (error) {
    complain(error);
  }
}

const spelt = (key) =>
  key
    .replace("mod", MOD)
    .replace("escape", "esc")
    .replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
const keysOf = (action) => action.shown ?? action.keys.map(spelt);

addEventListener("keydown", (event) => {
  const name = nameOf(event);
  const action = byKey.get(name);
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  // No key may act on photos that are out of sight.
  const isGeneral = action?.always || action === actions.save;
  if (document.body.matches(".elsewhere, .empty") && !isGeneral) return;
  // A menu keeps its arrows, but a letter must not jump to the agency that starts with it.
  const inMenu = event.target.matches("select");
  if (inMenu && /^(shift\+)?\S$/.test(name)) event.preventDefault();
  if (!action || (inMenu && name.startsWith("arrow"))) return;
  const typing = event.target.matches("input, textarea");
  if (typing && !(action.typing && name.length > 1)) return;
  event.preventDefault();
  if (!event.repeat || action.repeats) run(action);
});

for (const button of document.querySelectorAll("[data-action]")) {
  const action = actions[button.dataset.action];
  button.title = action.keys ? `${action.label} (${keysOf(action)[0]})` : (button.ariaLabel ?? "");
  button.addEventListener("click", () => run(action));
}

for (const [title, section] of Object.entries(SECTIONS)) {
  const rows = Object.values(section)
    .filter((action) => action.label)
    .map((action) => {
      const keys = keysOf(action).map((key) => element("kbd", {}, key));
      return element("div", {}, element("dt", {}, action.label), element("dd", {}, keys));
    });
  byId("shortcuts").append(element("div", {}, element("h3", {}, title), element("dl", {}, rows)));
}
