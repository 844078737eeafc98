// Random ids. `crypto.randomUUID` is missing from a page that is served over plain HTTP.

export function randomHex(bytes) {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
