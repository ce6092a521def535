// What all pages share: the copy button, buttons that say they are working, the keyboard's place, and following crawls.

const BUSY_MS = 1500, IDLE_MS = 10_000;

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const input = document.getElementById(button.dataset.copy);
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(input.value);
    } else {
      // Browsers offer that API only over HTTPS and on localhost.
      input.select();
      document.execCommand("copy");
    }
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

document.addEventListener("submit", ({ submitter: button }) => {
  if (!button?.dataset.waiting) return;
  const label = button.textContent;
  Object.assign(button, { textContent: button.dataset.waiting, disabled: true });
  addEventListener("pageshow", () => Object.assign(button, { textContent: label, disabled: false }), { once: true });
});

// A button that leads back to its own page has the focus there again.
const FOCUS = `focus ${location.pathname}`;
document.addEventListener("submit", ({ submitter }) => sessionStorage.setItem(FOCUS, submitter?.dataset.focus ?? submitter?.id ?? ""));
addEventListener("DOMContentLoaded", () => {
  if (new URLSearchParams(location.search).has("done")) document.getElementById(sessionStorage.getItem(FOCUS))?.focus({ preventScroll: true });
  sessionStorage.removeItem(FOCUS);
});

// Replaces what a region holds, and keeps its ticks, its open folds and the keyboard's place in it.
function renew(region, fresh) {
  const idsOf = selector => [...region.querySelectorAll(selector)].map(control => control.id);
  const ticked = idsOf(":checked"), open = idsOf("[open]");
  const focused = region.contains(document.activeElement) && document.activeElement;
  const holder = focused && focused.closest("[id]").id;
  region.innerHTML = fresh.innerHTML;
  for (const box of region.querySelectorAll("[type=checkbox]")) box.checked = ticked.includes(box.id);
  for (const fold of region.querySelectorAll("details[id]")) fold.open = open.includes(fold.id);
  const place = focused && document.getElementById(holder);
  const isSame = control => control.tagName === focused.tagName && control.href === focused.href && control.value === focused.value;
  if (place) (focused.id ? place : [...place.querySelectorAll("*")].find(isSame))?.focus({ preventScroll: true });
  region.dispatchEvent(new Event("renewed", { bubbles: true }));
}

async function follow() {
  const regions = new Map([...document.querySelectorAll("[data-live]")].map(region => [region, region.innerHTML]));
  while (regions.size) {
    await new Promise(resolve => setTimeout(resolve, document.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS));
    if (document.hidden) continue;
    const response = await fetch(location.origin + location.pathname + location.search).catch(() => null);
    // The service may be restarting.
    if (!response?.ok) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const [region, html] of regions) {
      const fresh = page.getElementById(region.id);
      if (!fresh || fresh.innerHTML === html) continue;
      regions.set(region, fresh.innerHTML);
      renew(region, fresh);
    }
  }
}

follow();
