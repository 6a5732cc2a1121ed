"use strict";
const all = selector => [...document.querySelectorAll(selector)];
const lists = JSON.parse(document.getElementById("lists").textContent);
const firstSize = document.querySelector(".picker [aria-pressed=true]")?.dataset.size;

function showSize(size) {
  if (!document.getElementById(`size-${size}`)) size = firstSize;
  for (const article of all("article")) article.hidden = article.id !== `size-${size}`;
  for (const control of all("[data-size]")) control.setAttribute("aria-pressed", control.dataset.size === size);
}

// The size is kept in the address, so that a link opens on the same list. A notebook's frame has no address.
const showSizeInAddress = () => showSize(new URLSearchParams(location.hash.slice(1)).get("columns"));
addEventListener("hashchange", showSizeInAddress);
showSizeInAddress();
for (const control of all("[data-size]")) {
  control.onclick = () => {
    showSize(control.dataset.size);
    if (location.protocol !== "about:") location.hash = `columns=${control.dataset.size}`;
  };
}

const quotedForCsv = name => (/[",\n]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);
// A spreadsheet would run a pasted name that starts like a formula.
const asText = name => (/^[=+\-@]./.test(name) && isNaN(name) ? `'${name}` : name);
const FORMATS = {
  lines: names => names.map(asText).join("\n"),
  commas: names => names.map(quotedForCsv).join(","),
  python: names => `[${names.map(name => JSON.stringify(name)).join(", ")}]`,
};

async function copy(button) {
  const article = button.closest("article"), label = (button.label ??= button.textContent);
  const text = FORMATS[button.dataset.copy](lists[article.id.replace("size-", "")]);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  } catch {
    // Browsers refuse the clipboard to pages that come over plain HTTP, so the reader copies by hand.
    const box = article.querySelector("textarea") ?? document.createElement("textarea");
    button.parentNode.after(box);
    box.value = text;
    box.select();
  }
}
for (const button of all("[data-copy]")) button.onclick = () => copy(button);

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = all("#sizes details:not([open])");
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => openedForPrint.forEach(details => (details.open = false)));
