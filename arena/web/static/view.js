// What a page shows is in its URL, so that a reload or a link shows the same. Secrets never go there.

/**
 * Reads the URL's query into `state`, which has the keys of `defaults`. A default's type decides how its value is
 * read: as text, as a whole number or as a flag. `update(changes)` writes both, and leaves defaults out of the URL.
 */
export function createView(defaults) {
  const asked = new URLSearchParams(location.search);
  const state = {};
  for (const [name, usual] of Object.entries(defaults)) {
    state[name] = asked.has(name) ? read(asked.get(name), usual) : usual;
  }

  function update(changes) {
    Object.assign(state, changes);
    const address = new URL(location.href);
    for (const [name, usual] of Object.entries(defaults)) {
      if (state[name] === usual) address.searchParams.delete(name);
      else address.searchParams.set(name, state[name] === true ? 1 : state[name]);
    }
    if (address.href !== location.href) history.replaceState(null, "", address);
  }

  return { state, update };
}

function read(text, usual) {
  if (typeof usual === "boolean") return text !== "0";
  if (typeof usual === "number") return /^\d{1,9}$/.test(text) ? Number(text) : usual;
  return text;
}
