// What holds for every click: a double click acts once, and no control keeps the keyboard's focus.

import { focusSuggestions } from "./suggestions.js";
import { focusTiles, isGrid } from "./tiles.js";

// These are worked by keys after a click, or hold the focus for as long as they are open.
const KEEPS_FOCUS = ".cell, .chip .label, dialog";
let lastWasPointer = false;

/** Put the focus where keys do what the sheet of shortcuts says. */
export function releaseFocus() {
  document.activeElement.blur();
  if (isGrid()) focusTiles();
  else focusSuggestions();
}

// Both run before a control's own listeners, and a dialog gives the focus back to where it was.
addEventListener(
  "click",
  (event) => {
    const control = event.target.closest("button, summary");
    if (!control || event.detail === 0) return; // 0 is a key
    if (!control.closest(KEEPS_FOCUS)) releaseFocus();
    // By the second click another keyword or photo may lie under the pointer.
    if (event.detail > 1 && !("repeats" in control.dataset)) {
      event.stopPropagation();
      event.preventDefault();
    }
  },
  { capture: true },
);

addEventListener("pointerdown", () => (lastWasPointer = true), { capture: true });
for (const menu of document.querySelectorAll("main select")) {
  menu.addEventListener("keydown", () => (lastWasPointer = false));
  menu.addEventListener("change", () => lastWasPointer && releaseFocus());
}
