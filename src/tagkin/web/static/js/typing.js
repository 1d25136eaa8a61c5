// Text in a field belongs to the photos that were selected when it was typed, until it is stored.

import { edit } from "./editing.js";
import { announce, on } from "./events.js";
import { toast } from "./notices.js";
import { selection, selectionKey } from "./selection.js";

const fields = [];

/** Whether a field on screen holds text that the server has not been sent. */
export const hasUnsentText = () => fields.some((field) => field.unsent);

/**
 * Looks after one input. If it has unsent text, `store` is called before the selection changes and
 * before anything reads the edits, and should call `send`. Text that the server did not take stays
 * in the input, or comes back with its selection. `merge(refused, typedSince)` makes one text of it
 * and whatever the input holds by then.
 */
export class TypedField {
  #input;
  #merge;
  #unsent = false;
  #key = null; // of the selection that the input belongs to
  #refused = new Map(); // texts, by the key of a selection that has been left

  constructor(input, store, merge) {
    [this.#input, this.#merge] = [input, merge];
    fields.push(this);
    input.addEventListener("input", () => (this.unsent = true));
    on("leaving", () => this.unsent && selection.current && store());
    on("selection", () => this.#follow());
    addEventListener("beforeunload", (event) => this.#refused.size && event.preventDefault());
  }

  get unsent() {
    return this.#unsent;
  }

  set unsent(unsent) {
    this.#unsent = unsent;
    announce("typed");
  }

  /** Send `change`, which stands for `text`. Resolves to the server's sheet, or to null. */
  async send(text, change) {
    const [key, name] = [this.#key, selection.current.name];
    this.unsent = false;
    const sheet = await edit(change);
    if (sheet) return sheet;
    if (key === this.#key) this.#fill(this.#merge(text, this.#input.value));
    else {
      this.#refused.set(key, this.#merge(text, this.#refused.get(key) ?? ""));
      toast(`What you typed for ${name} could not be stored. Go back there to try again.`, true);
    }
    return null;
  }

  #follow() {
    const [last, key] = [this.#key, selectionKey()];
    this.#key = key;
    // What was typed while the folder opened is for its first photo.
    if (last === null || last === key) return;
    this.#fill(this.#refused.get(key) ?? "");
    this.#refused.delete(key);
  }

  #fill(text) {
    if (this.#input.value !== text) this.#input.value = text;
    this.unsent = Boolean(text);
  }
}
