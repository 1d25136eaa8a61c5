// One photo in the filmstrip or the grid.

import { previewUrl } from "./api.js";
import { classes, element, fitText, icon } from "./dom.js";
import { selection } from "./selection.js";
import { shoot } from "./shoot.js";
import { loadThumbnail } from "./thumbnails.js";
import { counted } from "./wording.js";

const badge = (kind, number, picture) =>
  element("span", { class: `badge ${kind}`, "data-number": number }, picture);

export function makeTile(photo) {
  const image = element("img", { alt: "", draggable: "false", decoding: "async", hidden: "" });
  if (!photo.problem) loadThumbnail(image, previewUrl(photo, "small"));
  const attributes = { id: `tile-${photo.index}`, role: "option", "data-index": photo.index };
  return element(
    "div",
    attributes,
    element("div", { class: "frame", "aria-hidden": "true" }, image),
    element("span", { class: "name", "aria-hidden": "true" }),
  );
}

export function paintTile(tile, photo) {
  const { place, waiting, problem, keywords, done, unsaved, conflict } = photo;
  const members = shoot.groups.get(photo.group)?.length;
  const [opens, closes] = [-1, 1].map((side) => shoot.order[place + side]?.group !== photo.group);
  const current = photo === selection.current;
  const looks = classes({
    tile: true,
    current,
    waiting,
    opens,
    closes,
    grouped: !(opens && closes),
  });
  if (tile.className !== looks) tile.className = looks;
  tile.ariaSelected = selection.photos.has(photo);
  tile.ariaPosInSet = place + 1;
  tile.ariaSetSize = shoot.order.length;

  const leads = members > 1 && opens;
  const facts = [
    photo.name,
    photo.raw && "with its RAW file",
    (problem && "unreadable") || (waiting && "waiting") || counted(keywords, "keyword"),
    photo.byLooks && "found by looks",
    done && "done",
    unsaved && "unsaved",
    conflict && "in conflict",
    leads && `one of ${members} similar photos`,
  ];
  const label = facts.filter(Boolean).join(", ");
  if (tile.ariaLabel === label) return;
  tile.ariaLabel = label;
  tile.title = photo.name;
  fitText(tile.lastChild, photo.name, 44);
  const badges = [
    problem && icon("alert"),
    leads && badge("members", members, icon("stack")),
    photo.byLooks && badge("seen", null, "looks"),
    conflict && badge("conflicted", null, icon("alert")),
    done && badge("finished", null, icon("check")),
    (keywords || unsaved) && badge(classes({ count: true, unsaved }), keywords),
  ];
  tile.firstChild.replaceChildren(tile.firstChild.firstChild, ...badges.filter(Boolean));
}
