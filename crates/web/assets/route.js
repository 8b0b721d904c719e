// The address holds the page, the company, the month and every filter, so that any view can be shared.

import { search } from "./api.js";

export const params = () => Object.fromEntries(new URLSearchParams(location.search));

/** The address of another page, for the same company and month. */
export function link(page, query = {}) {
  const { company, period } = params();
  return `/${page}${search({ company, period, ...query })}`;
}

/** The address of this page with some parameters changed. */
export const changed = (query) => location.pathname + search({ ...params(), ...query });

export const refresh = () => dispatchEvent(new Event("popstate"));

export function go(address) {
  history.pushState(null, "", address);
  refresh();
}

/** Changes the address and draws nothing. */
export const note = (query) => history.replaceState(null, "", changed(query));

export function filter(query) {
  note({ ...query, offset: null });
  refresh();
}
