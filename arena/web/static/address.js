export function socketAddress(path) {
  const address = new URL(path, location.href);
  address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  return address;
}

export const tournamentPath = (id) => `/tournaments/${encodeURIComponent(id)}`;

export const seriesPath = (id) => `/series/${encodeURIComponent(id)}`;

/** The path of the tournament that this page belongs to. */
export const thisTournament = () => location.pathname.replace(/\/\w+\/?$/, "");

export const replayAddress = (id, round, drop, entrant) =>
  `${tournamentPath(id)}/replay?${new URLSearchParams({ round, drop, entrant })}`;
