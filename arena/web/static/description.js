/**
 * Fills `box` with a tournament's `description_html`. This is the only markup that the pages take from the server,
 * which makes it from Markdown with the host's own HTML escaped.
 */
export function showDescription(box, markup) {
  box.innerHTML = markup;
  box.hidden = !markup;
  // Whichever level the host began at, its headings stand one under the panel's own, with no level skipped.
  const headings = [...box.querySelectorAll("h1, h2, h3, h4, h5, h6")];
  const levels = [...new Set(headings.map(({ tagName }) => tagName))].sort();
  for (const heading of headings) heading.ariaLevel = String(3 + levels.indexOf(heading.tagName));
}
