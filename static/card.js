// One item's form: which dimension is current, and what each key does to it.

const QUICKEST_LOOK_S = 0.2;

export class Card {
  #current = 0;
  #shownAt = 0;

  constructor(form) {
    this.form = form;
    this.token = form.elements.token.value;
    this.isPair = form.classList.contains("pair");
    this.dimensions = [...form.querySelectorAll(".dimension")];
    this.dimensions.forEach((dimension, place) => {
      dimension.addEventListener("change", ({ target }) => this.#chosen(place, target));
      dimension.querySelector("h2").addEventListener("click", () => this.#goTo(place));
    });
    // A vote is saved by one key or click, so its accidental double would fall on the next pair.
    form.addEventListener("click", (event) => {
      if (this.isPair && event.target.matches("input") && (event.detail > 1 || this.#isUnseen)) event.preventDefault();
    });
    form.elements.flagged?.addEventListener("change", () => this.comment());
    for (const frame of form.querySelectorAll(".frame")) {
      frame.addEventListener("click", (event) => this.zoom(event));
    }
    this.#goTo(Math.max(0, this.#firstOpen()));
  }

  // Made in this document but not yet in it, so its drawing loads and nothing else sees it.
  static fromHtml(html) {
    const holder = document.createElement("div");
    holder.innerHTML = html;
    for (const image of holder.querySelectorAll(".frame img")) image.decode().catch(() => {});
    return new Card(holder.querySelector("form"));
  }

  // Laid out and painted unseen behind the card on show, since a drawing with filters takes long.
  waitIn(desk) {
    if (this.form.parentNode === desk) return;
    desk.querySelector(".card[hidden]")?.remove();
    this.#setShown(false);
    desk.append(this.form);
  }

  #setShown(isShown) {
    this.form.hidden = this.form.inert = !isShown;
    this.form.toggleAttribute("data-review", isShown);
    this.form.querySelector(".frame img")?.toggleAttribute("data-drawing", isShown);
  }

  showIn(desk) {
    // Moving the form would throw away what has been painted.
    for (const other of [...desk.children]) if (other !== this.form) other.remove();
    if (this.form.parentNode !== desk) desk.append(this.form);
    this.#setShown(true);
    this.#shownAt = performance.now();
    for (const image of this.form.querySelectorAll("img")) {
      if (image.complete && !image.naturalWidth) image.src += ""; // It failed while loading ahead.
    }
  }

  get isUntouched() {
    return !this.form.querySelector(":checked") && !this.form.elements.comment.value;
  }

  get #isUnseen() {
    return this.secondsShown < QUICKEST_LOOK_S;
  }

  get secondsShown() {
    return (performance.now() - this.#shownAt) / 1000;
  }

  press(key) {
    const input = this.dimensions[this.#current].querySelector(`[data-key="${key}"]`);
    if (!input || (this.isPair && this.#isUnseen)) return;
    input.checked = true;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  move(steps) {
    this.#goTo(Math.min(Math.max(this.#current + steps, 0), this.dimensions.length - 1));
  }

  // Whether it can be saved; if not, points at what is missing.
  check() {
    const open = this.#firstOpen();
    if (open < 0) return true;
    this.#goTo(open);
    this.dimensions[open].classList.add("wanted");
    return false;
  }

  // What to send. Afterwards the form stands for a correction of it.
  takeAnswer() {
    const fields = new URLSearchParams(new FormData(this.form));
    fields.delete("csrfmiddlewaretoken");
    fields.set("seconds", this.secondsShown.toFixed(1));
    this.form.elements.revision.value++;
    this.#goTo(0);
    return fields;
  }

  get isCorrection() {
    return this.form.elements.revision.value > 1;
  }

  comment() {
    this.form.querySelector(".remarks").classList.add("shown");
    this.form.elements.comment.focus();
  }

  zoom(click) {
    if (click && click.target.tagName !== "IMG") return;
    const box = click?.currentTarget.getBoundingClientRect();
    const x = box ? (click.clientX - box.left) / box.width : 0.5;
    const y = box ? (click.clientY - box.top) / box.height : 0.5;
    for (const frame of this.form.querySelectorAll(".frame")) {
      frame.classList.toggle("zoomed");
      frame.scrollTo(x * (frame.scrollWidth - frame.clientWidth), y * (frame.scrollHeight - frame.clientHeight));
    }
  }

  #chosen(place, input) {
    // A score and "can't tell" exclude each other.
    for (const other of this.dimensions[place].querySelectorAll("input")) {
      if (other !== input) other.checked = false;
    }
    this.dimensions[place].classList.remove("wanted");
    this.#goTo(input.checked ? Math.min(place + 1, this.dimensions.length - 1) : place);
    if (this.isPair) this.form.requestSubmit();
  }

  #firstOpen() {
    return this.dimensions.findIndex((dimension) => !dimension.querySelector(":checked"));
  }

  #goTo(place) {
    this.#current = place;
    this.dimensions.forEach((dimension, each) => dimension.classList.toggle("current", each === place));
    this.form.classList.toggle("complete", this.#firstOpen() < 0);
    const list = this.dimensions[place].parentNode;
    if (list.scrollHeight > list.clientHeight) this.dimensions[place].scrollIntoView({ block: "nearest" });
  }
}
