// Forgetting unsaved edits, of the selection or of the whole folder.

import { byId } from "./dom.js";
import { edit, settled } from "./editing.js";
import { toast } from "./notices.js";
import { selection } from "./selection.js";
import { shoot, sync } from "./shoot.js";
import { counted } from "./wording.js";

const dialog = byId("discarding");

function offer(button, photos, label) {
  button.hidden = !photos.length;
  button.textContent = label;
  button.onclick = async () => {
    dialog.close();
    const ids = photos.map((photo) => photo.id);
    if (await edit({ discard: true }, ids))
      toast(`Discarded the edits of ${counted(ids.length, "photo")}. Press Z to get them back.`);
  };
}

export async function openDiscard() {
  await settled();
  await sync();
  const all = shoot.all.filter((photo) => photo.unsaved);
  if (!all.length) return toast("There are no unsaved edits.");
  const selected = all.filter((photo) => selection.photos.has(photo));
  const these =
    selection.photos.size > 1 ? counted(selected.length, "selected photo") : "this photo";
  offer(byId("discard-selected"), selected, `Discard on ${these}`);
  const everywhere = all.length > selected.length ? all : [];
  offer(byId("discard-all"), everywhere, `Discard everywhere (${counted(all.length, "photo")})`);
  dialog.showModal();
}
