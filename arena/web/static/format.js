/** A share as a percentage without the sign. Only a perfect share reads 100, and only nothing reads 0. */
export function percent(share, decimals = 1) {
  const least = 10 ** -decimals;
  const exact = share === 0 || share === 1;
  return (exact ? share * 100 : Math.min(Math.max(share * 100, least), 100 - least)).toFixed(decimals);
}

export const whole = (number) => number.toLocaleString("en");

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Seconds as `4:05`, `3:04:05` or `2d 3:04:05`. */
export function countdown(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  const days = Math.floor(whole / 86400);
  const hours = Math.floor(whole / 3600) % 24;
  const minutes = Math.floor(whole / 60) % 60;
  if (whole < 3600) return `${minutes}:${twoDigits(whole % 60)}`;
  return `${days ? `${days}d ` : ""}${hours}:${twoDigits(minutes)}:${twoDigits(whole % 60)}`;
}

/** Unix seconds in the reader's own zone. */
export const moment = (seconds) =>
  new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

const twoDigits = (number) => String(number).padStart(2, "0");
