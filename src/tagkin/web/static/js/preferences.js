// Small choices that outlast a run. Cookies, since local storage is lost whenever the port changes.
// Every server on this machine gets them, so none may hold anything private, such as a path.

const YEAR = 365 * 86400;

export function preference(name) {
  return document.cookie.match(new RegExp(`(?:^|; )tagkin-${name}=([^;]*)`))?.[1];
}

export function prefer(name, value) {
  document.cookie = `tagkin-${name}=${encodeURIComponent(value)}; max-age=${YEAR}; samesite=strict`;
}
