// What was typed survives a reload. It is kept for this tab only, and until the form is saved.

import { form, keys, setValue, unfold, valueOf } from "./form.js";
import { typedValue } from "./selectors.js";

const PLACE = `draft ${location.pathname}${location.search}`;
const opened = Object.fromEntries(keys.map(key => [key, valueOf(key)]));

export const editedKeys = () => keys.filter(key => typedValue(key) !== opened[key]);

export const forgetDraft = () => sessionStorage.removeItem(PLACE);

const [navigation] = performance.getEntriesByType("navigation");
if (navigation.type === "navigate") forgetDraft();
for (const [key, text] of Object.entries(JSON.parse(sessionStorage.getItem(PLACE) ?? "{}"))) {
  setValue(key, text);
  unfold(key);
}

export function keepDraft() {
  sessionStorage.setItem(PLACE, JSON.stringify(Object.fromEntries(editedKeys().map(key => [key, typedValue(key)]))));
}

for (const type of ["input", "choice"]) form.addEventListener(type, keepDraft);
