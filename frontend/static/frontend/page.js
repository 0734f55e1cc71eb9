// Small things that every page's script does.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Words come translated in an element's data attributes, with {name} for each value. */
export const sayer = (holder) => (key, values = {}) =>
  holder.dataset[key].replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString());
