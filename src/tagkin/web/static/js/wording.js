// Numbers, sentences and keyword lists as people read and write them.

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * Math.min(Math.max(share, 0), 1))}%`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");

/** A keyword with its ancestors, as the API takes it. */
export const written = (entry) => entry.path.join("|") || entry.keyword;
export const sameness = (word) => word.normalize().toLowerCase();

/** One line of at most `most` characters, for a message. */
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** What parts keywords in a list, unless it stands between quotes. The server splits lists. */
export const SEPARATOR = /[,;\t\r\n，；、]/;
export const quoted = (keyword) =>
  SEPARATOR.test(keyword) ? `"${keyword.replaceAll('"', '""')}"` : keyword;
