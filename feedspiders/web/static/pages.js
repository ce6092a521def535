// What all pages share: the copy button, buttons that say they are working, selecting, and following crawls.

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

document.addEventListener("change", ({ target }) => {
  if (target.id === "select-all") for (const box of document.getElementsByName("site")) box.checked = target.checked;
  countSelected();
});

function countSelected() {
  const count = document.getElementById("selected-count");
  if (count) count.textContent = `${document.querySelectorAll("[name=site]:checked").length} selected`;
}

// Replaces what a region holds, and keeps its ticks and the keyboard's place in it.
function renew(region, fresh) {
  const ticked = [...region.querySelectorAll(":checked")].map(box => box.id);
  const focused = region.contains(document.activeElement) && document.activeElement;
  region.innerHTML = fresh.innerHTML;
  for (const box of region.querySelectorAll("[type=checkbox]")) box.checked = ticked.includes(box.id);
  const isSame = control => control.id === focused.id && control.href === focused.href;
  if (focused) [...region.querySelectorAll("a, button, input")].find(isSame)?.focus({ preventScroll: true });
  countSelected();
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

countSelected();
follow();
