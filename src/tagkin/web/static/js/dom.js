// Making elements. Strings always become text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/** Attributes and children that are false, null or undefined are left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), value);
    else if (isPresent(value)) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(isPresent));
  return made;
}

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

/** Fill a box of fixed size that holds two lines, in ever smaller type past `roomFor` characters. */
export function fitText(box, text, roomFor) {
  box.textContent = text;
  box.classList.add("fitted");
  box.classList.toggle("long", text.length > roomFor);
  box.classList.toggle("longer", text.length > 2 * roomFor);
  return box;
}

/** Put a message in a status line, in the colour of an error if it `failed`. */
export function showStatus(line, text, failed = false) {
  line.textContent = text;
  line.className = failed ? "excess" : "";
}

/** Fill a placeholder that says what is going on and what to do, or hide it. */
export function showNote(note, headline, advice) {
  note.hidden = !headline;
  if (headline) note.replaceChildren(element("strong", {}, headline), element("p", {}, advice));
}

const isPresent = (value) => value !== false && value !== null && value !== undefined;
