// Small conveniences for a lead's pages. Every page also works without them.

// `data-key="p"`: pressing P clicks the element.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const element = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!element || (event.repeat && element.tagName !== "A")) return;
  event.preventDefault();
  element.click();
});

document.addEventListener("click", (event) => {
  const { opens, needs } = event.target.closest("button")?.dataset ?? {};
  if (opens) document.getElementById(opens).showModal();
  // `data-needs="note"`: ask for that field first; Enter in it then presses this button.
  const field = needs && document.getElementById(needs);
  if (field && !field.value.trim()) {
    event.preventDefault();
    const button = event.target.closest("button");
    field.placeholder = button.dataset.asks;
    field.onkeydown = (press) => {
      if (press.key !== "Enter") return;
      press.preventDefault();
      button.click();
    };
    field.focus();
  }
});

for (const form of document.querySelectorAll("form[data-auto]")) {
  form.addEventListener("change", () => form.requestSubmit());
  form.querySelector("button")?.classList.add("unseen");
}

// `<output data-live="/address">`: shows what the address says of the form's values.
for (const output of document.querySelectorAll("output[data-live]")) {
  const update = async () => {
    const fields = new URLSearchParams(new FormData(output.form));
    fields.delete("csrfmiddlewaretoken");
    const asked = (output.asked = `${output.dataset.live}?${fields}`);
    const text = await (await fetch(asked)).text();
    if (output.asked === asked) output.textContent = text;
  };
  output.form.addEventListener("input", update);
  update();
}

// Reloading would cancel a click on a link whose page is still on its way.
const LEAVING_MS = 15_000;
let leftAt = 0;
addEventListener("beforeunload", () => (leftAt = Date.now()));

for (const bar of document.querySelectorAll("progress[data-job]")) {
  const poll = async () => {
    const job = await fetch(bar.dataset.job).then((response) => response.json()).catch(() => null);
    if (job && !job.active && Date.now() - leftAt > LEAVING_MS) return location.reload();
    bar.value = job?.progress ?? bar.value;
    setTimeout(poll, 700);
  };
  poll();
}

document.querySelector("input[webkitdirectory]")?.addEventListener("change", ({ target }) => {
  target.form.elements.paths.value = JSON.stringify([...target.files].map((file) => file.webkitRelativePath));
});

for (const field of document.querySelectorAll("input[readonly]")) field.addEventListener("focus", () => field.select());
document.querySelector(".cases .current")?.scrollIntoView({ block: "nearest" });

for (const button of document.querySelectorAll("button[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

// The box in a table's header ticks every case on the page.
for (const all of document.querySelectorAll("[data-tick-all]")) {
  all.hidden = false;
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("[name=pick]")) box.checked = all.checked;
  });
}

// An estimate holds for the form as it was, and so does its Start button.
document.querySelector("#plan")?.addEventListener("input", () => {
  const start = document.querySelector("#estimate button");
  if (!start) return;
  start.disabled = true;
  start.classList.remove("primary");
  start.textContent = "The form has changed: estimate again";
  document.querySelector("#plan > button").classList.add("primary");
});

// On a phone, a table that would scroll sideways shows each row as a card instead.
function labelCells(table) {
  let labels = [];
  for (const row of table.querySelectorAll("tr")) { // Not `rows`, which puts every header first.
    const columns = [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell));
    if (row.parentElement.tagName === "THEAD") {
      labels = columns.map((cell) => (cell.querySelector(".unseen") ? "" : cell.innerText.trim().replace(/\n+/g, ", ")));
      continue;
    }
    // From the right, since a cell that spans rows leaves the later ones short on the left.
    columns.forEach((cell, place) => {
      const label = labels.at(place - columns.length);
      if (label && !cell.dataset.label) cell.dataset.label = label;
      cell.classList.toggle("blank", !cell.children.length && /^\s*[−–]?\s*$/.test(cell.textContent));
    });
  }
}

function fitTables() {
  for (const table of document.querySelectorAll("table:not(.matrix, .verdicts)")) {
    table.classList.remove("cards");
    if (innerWidth > 640 || table.offsetWidth <= table.parentElement.clientWidth) continue;
    labelCells(table);
    table.classList.add("cards");
  }
}

fitTables();
addEventListener("resize", fitTables);
