// The box in a table's header ticks every case on the page.
for (const all of document.querySelectorAll("[data-tick-all]")) {
  all.hidden = false;
  all.addEventListener("change", () => {
    for (const box of all.form.querySelectorAll("[name=pick]")) box.checked = all.checked;
  });
}
