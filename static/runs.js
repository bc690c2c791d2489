// An estimate holds for the form as it was, and so does its Start button.
document.querySelector("#plan")?.addEventListener("input", () => {
  const start = document.querySelector("#estimate button");
  if (!start) return;
  start.disabled = true;
  start.classList.remove("primary");
  start.textContent = "The form has changed: estimate again";
  document.querySelector("#plan > button").classList.add("primary");
});
