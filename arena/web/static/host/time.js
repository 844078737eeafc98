// Between times as the server takes them and as the console's fields hold them.

const SECONDS_IN = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

export const inSeconds = ({ length, unit }) => length * SECONDS_IN[unit];

/** In the largest unit that gives a whole number. */
export function asLength(seconds) {
  const unit = Object.keys(SECONDS_IN).find((each) => seconds % SECONDS_IN[each] === 0) ?? "seconds";
  return { length: seconds / SECONDS_IN[unit], unit };
}

/** The value of a `datetime-local` field, which is in the browser's zone, in UTC. Null if it is empty. */
export const inUtc = (local) => (local ? new Date(local).toISOString() : null);

export function nameTheZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  for (const place of document.querySelectorAll(".zone")) place.textContent = timeZone;
}
