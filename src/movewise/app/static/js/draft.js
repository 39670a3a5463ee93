// What a user has typed or chosen on a page. It outlives Back, a reload and a change of language.

/** The values kept under a name in this browser tab. Setting one of them keeps it. */
export function draft(name, defaults = {}) {
  const values = { ...defaults, ...JSON.parse(sessionStorage.getItem(name)) };
  const set = (_, key, value) => {
    values[key] = value;
    sessionStorage.setItem(name, JSON.stringify(values));
    return true;
  };
  return new Proxy(values, { set });
}
