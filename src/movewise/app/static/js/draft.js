// What a user has typed or chosen on a page. It outlives Back, a reload and a change of language.

/** The values kept under a name, by default in this browser tab only. Setting one of them keeps it. */
export function draft(name, defaults = {}, storage = sessionStorage) {
  const values = { ...defaults, ...JSON.parse(storage.getItem(name)) };
  const set = (_, key, value) => {
    values[key] = value;
    storage.setItem(name, JSON.stringify(values));
    return true;
  };
  return new Proxy(values, { set });
}
