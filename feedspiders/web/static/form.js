// The editor's fields: reading and setting them, and showing what is wrong with them.

export const form = document.getElementById("editor");

const controlsOf = key => [...form.querySelectorAll(`[name="${CSS.escape(key)}"]:not([type=hidden])`)];
const isTicked = control => ["checkbox", "radio"].includes(control.type);

export const keys = [...new Set([...form.querySelectorAll("[name]:not([type=hidden])")].map(control => control.name))];

// A field's text. That of a group of boxes is the values of the ticked ones, one a line.
export function valueOf(key) {
  const given = controlsOf(key).filter(control => control.checked || !isTicked(control));
  return given.map(control => control.value).join("\n");
}

export function setValue(key, text) {
  for (const control of controlsOf(key)) {
    if (isTicked(control)) control.checked = text.split("\n").includes(control.value);
    else control.value = text;
  }
}

export function unfold(key) {
  controlsOf(key)[0]?.closest("details")?.setAttribute("open", "");
}

export function goTo(key) {
  unfold(key);
  controlsOf(key)[0]?.focus();
}

export function showProblems(problems) {
  for (const note of document.querySelectorAll(".problem[id]")) {
    const key = note.id.replace("-problem", "");
    note.textContent = problems[key] ?? "";
    for (const control of controlsOf(key)) control.setAttribute("aria-invalid", key in problems);
    if (key in problems) unfold(key);
  }
}

export async function post(path, values) {
  const response = await fetch(location.origin + path, { method: "POST", body: new URLSearchParams(values) });
  if (!response.ok) throw new Error(`it answered ${response.status}`);
  return response.json();
}
