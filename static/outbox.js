// Answers wait in the browser's storage until the server has acknowledged them.
// Each has a key of its own, so two tabs never overwrite each other's.

export class Outbox {
  #prefix;
  #unstored = new Map(); // Where storage is full or switched off.

  constructor(person) {
    this.#prefix = `evalhub outbox ${person} `;
  }

  add(fields) {
    const moment = String(Math.round((performance.timeOrigin + performance.now()) * 1000));
    const key = `${this.#prefix}${moment} ${fields.get("token")}`;
    try {
      localStorage.setItem(key, fields.toString());
    } catch {
      this.#unstored.set(key, fields.toString());
    }
  }

  // Oldest first, so that a correction never overtakes what it corrects.
  entries() {
    return [...this.#stored(), ...this.#unstored]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, text]) => ({ key, fields: new URLSearchParams(text) }));
  }

  remove(key) {
    if (!this.#unstored.delete(key)) localStorage.removeItem(key);
  }

  get wouldLoseSomething() {
    return this.#unstored.size > 0;
  }

  #stored() {
    try {
      return Object.entries(localStorage).filter(([key]) => key.startsWith(this.#prefix));
    } catch {
      return [];
    }
  }
}
