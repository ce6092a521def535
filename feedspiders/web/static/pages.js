// What all pages share: the copy button, buttons that say they are working, and following a crawl.

const FOLLOW_MS = 1500;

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

for (const button of document.querySelectorAll("[data-waiting]")) {
  const label = button.textContent;
  button.form.addEventListener("submit", () => Object.assign(button, { textContent: button.dataset.waiting, disabled: true }));
  addEventListener("pageshow", () => Object.assign(button, { textContent: label, disabled: false }));
}

async function followCrawl() {
  while (document.querySelector("[data-busy]")) {
    await new Promise(resolve => setTimeout(resolve, FOLLOW_MS));
    if (document.hidden) continue;
    const response = await fetch(location.origin + location.pathname + location.search).catch(() => null);
    // The service may be restarting.
    if (!response) continue;
    if (!response.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const region of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(region.id);
      // Replacing a region takes the keyboard's place in it away, so that waits until the crawl is over.
      if (!region.contains(document.activeElement) || !fresh.querySelector("[data-busy]")) region.replaceWith(next);
    }
  }
}

followCrawl();
