import { html } from "./dom.js";

/** The contents of a `dl.figures`, from names and their values. */
export const figures = (named) =>
  Object.entries(named).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
