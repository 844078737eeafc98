/** Returns a function that asks for `paint` in the next animation frame; many requests make one call. */
export function oncePerFrame(paint) {
  let requested = false;
  return () => {
    if (requested) return;
    requested = true;
    requestAnimationFrame(() => {
      requested = false;
      paint();
    });
  };
}

/** Returns a function that calls `draw` unless its arguments are the very same as last time. */
export function whenChanged(draw) {
  let last = null;
  return (...inputs) => {
    if (last?.every((input, index) => input === inputs[index])) return;
    last = inputs;
    draw(...inputs);
  };
}

export const remInPixels = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
