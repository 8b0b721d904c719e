// The JSON API. The pages have no other way to the server.

/** The address of an operation, for the company and month in the page's address. */
export function address(path, query = {}) {
  const page = new URLSearchParams(location.search);
  return `/api/${path}${search({ company: page.get("company"), period: page.get("period"), ...query })}`;
}

export function search(query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function request(method, path, query, body) {
  const isFile = body instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json", "x-tieout": "page" };
  const sent = fetch(address(path, query), { method, headers, body: isFile ? body : JSON.stringify(body) });
  const response = await sent.catch(() => {
    throw new Error("The server does not answer. Check that tieout is still running, then try again.");
  });
  if (response.ok) return response;
  if (response.status === 401 && location.pathname !== "/login") location.reload();
  const { error, problems } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error.charAt(0).toUpperCase() + error.slice(1)), { status: response.status, problems });
}

export const get = async (path, query) => (await request("GET", path, query)).json();
export const post = async (path, body = {}, query) => (await request("POST", path, query, body)).json();
export const put = async (path, body, query) => (await request("PUT", path, query, body)).json();
export const remove = async (path, query) => (await request("DELETE", path, query)).json();

/** Saves the file that an operation answers with. */
export async function download(path) {
  const response = await request("GET", path);
  save(decodeURIComponent(response.headers.get("content-disposition").split("''").pop()), await response.blob());
}

export function save(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
