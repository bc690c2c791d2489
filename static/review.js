// Keeps the next item loaded, so Enter shows it at once, and sends answers behind the scenes.

import { Card } from "./card.js";
import { Outbox } from "./outbox.js";

const RETRY_MS = [500, 1000, 2000, 4000];
const TIMEOUT_MS = 20_000;
const PAINT_MS = 40; // The next drawing is painted before anything else is done.
const RENEW_MS = 5 * 60_000;
const UNDO_DEPTH = 50;
const BACKDROPS = ["white", "checks", "dark"];
const PAIR_KEYS = { ArrowLeft: "1", ArrowRight: "2", ArrowDown: "3", ArrowUp: "3" };

const [desk, status, trouble, progress, help] = ["desk", "status", "trouble", "progress", "help"]
  .map((id) => document.getElementById(id));
const outbox = new Outbox(desk.dataset.person);
const answered = new Set(outbox.entries().map(({ fields }) => fields.get("token")));
const undoable = [];
let current = null; // The card on show.
let ahead = []; // Cards that come after it.
let done = null; // What to show once nothing is left.
let leaveTo = null;
let sending = false;
let askAgain = false;
let unconfirmed = answered.size > 0; // Whether an answer has been given since "Saved" was shown.
let failures = 0;
let retry;
let lastActive = Date.now();

function show(card) {
  current = card;
  if (card) card.showIn(desk);
  else desk.innerHTML = done ?? '<p class="empty quiet">Loading the next item…</p>';
}

function submit(event) {
  if (!event.target.matches("[data-review]")) return;
  event.preventDefault();
  const card = current;
  const skipping = event.submitter?.name === "skip";
  if (event.target !== card?.form || !(skipping || card.check())) return;
  const fields = skipping ? new URLSearchParams({ token: card.token, skip: "" }) : card.takeAnswer();
  outbox.add(fields);
  answered.add(card.token);
  const { next } = card.form.dataset; // Training has feedback; a correction may lead back to a list.
  if (next && !skipping) leaveTo = next;
  else if (undoable.push({ card, skipping }) > UNDO_DEPTH) undoable.shift();
  show(leaveTo ? null : ahead.shift() ?? null);
  unconfirmed ||= !skipping;
  setStatus(unconfirmed ? "Saving…" : "");
  setTimeout(send, PAINT_MS);
}

function undo() {
  const { card, skipping } = undoable.pop() ?? {};
  if (card) {
    if (current) ahead.unshift(current);
    show(card);
    if (!skipping) return;
    answered.delete(card.token);
    outbox.add(new URLSearchParams({ token: card.token, unskip: "" }));
    send();
  } else if (!current?.isCorrection && !outbox.entries().length) {
    location.assign("/review/undo/"); // The last answer was given before this page loaded.
  }
}

async function send() {
  askAgain = true;
  if (sending) return;
  sending = true;
  clearTimeout(retry);
  try {
    while (askAgain) {
      askAgain = false;
      await exchange(outbox.entries()[0]);
    }
    failures = 0;
    if (leaveTo && !outbox.entries().length) location.assign(leaveTo);
  } catch (error) {
    complain(error);
    retry = setTimeout(send, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
  } finally {
    sending = false;
  }
}

async function exchange(entry) {
  const body = new URLSearchParams(entry?.fields);
  body.set("person", desk.dataset.person);
  for (const card of [current, ...ahead]) if (card) body.append("have", card.token);
  const response = await fetch("/review/", {
    method: "POST",
    body,
    headers: { Accept: "application/json", "X-CSRFToken": document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const refused = response.status === 422;
  if (!response.ok && !refused) {
    const outage = response.status === 503 && (await response.json()).error;
    throw Object.assign(new Error(response.statusText), { signedOut: [401, 403].includes(response.status), outage });
  }
  const reply = await response.json();
  if (entry) outbox.remove(entry.key);
  if (refused) {
    answered.delete(entry.fields.get("token"));
    leaveTo = null;
    unconfirmed = false;
    askAgain = true;
    setStatus("Not saved", "bad");
    return setTrouble(`Not saved. ${reply.error}`, { lasting: true });
  }
  if (entry || !trouble.dataset.lasting) setTrouble("");
  if (outbox.entries().length) {
    askAgain = true; // This reply is out of date already.
    return;
  }
  if (unconfirmed) setStatus("✓ Saved", "good");
  unconfirmed = false;
  receive(reply);
}

function receive(reply) {
  const known = new Map([...reply.cards.map(Card.fromHtml), current, ...ahead].map((card) => [card?.token, card]));
  const held = reply.held.filter((token) => !answered.has(token));
  // Another tab may have answered the card on show; keep it only if work has gone into it here.
  const keep = current && (current.isCorrection || !current.isUntouched || held.includes(current.token));
  const waiting = held.map((token) => known.get(token)).filter((card) => card && !(keep && card.token === current.token));
  ahead = [...ahead.filter((card) => card.isCorrection), ...waiting];
  done = reply.done ?? null;
  progress.innerHTML = reply.progress ?? "";
  if (!keep && !leaveTo) show(ahead.shift() ?? null);
  if (current) ahead[0]?.waitIn(desk);
}

function complain({ signedOut, outage }) {
  const count = outbox.entries().length;
  const kept = count ? ` ${count === 1 ? "One answer is" : `${count} answers are`} kept in this browser, and will be sent.` : "";
  setStatus(unconfirmed ? "Not saved yet" : "", "bad");
  setTrouble((signedOut ? "Your sign-in has ended." : outage || "The server can’t be reached; trying again.") + kept);
  if (signedOut) {
    trouble.append(" ", Object.assign(document.createElement("a"), { href: "/accounts/login/?next=/review/", textContent: "Sign in again" }));
  }
}

function setStatus(text, tone = "") {
  status.textContent = text;
  status.className = tone;
}

function setTrouble(text, { lasting = false } = {}) {
  trouble.textContent = text;
  trouble.hidden = !text;
  trouble.dataset.lasting = lasting ? "yes" : "";
}

function switchBackdrop() {
  const next = BACKDROPS[(BACKDROPS.indexOf(desk.dataset.backdrop) + 1) % BACKDROPS.length];
  desk.dataset.backdrop = next;
}

const actions = {
  z: () => current?.zoom(),
  b: switchBackdrop,
  u: undo,
  s: () => current?.form.elements.skip?.click(),
  f: () => current?.form.elements.flagged?.click(),
  c: () => current?.comment(),
  x: () => current?.press("x"),
  "?": () => help.showModal(),
  ArrowUp: () => current?.move(-1),
  ArrowDown: () => current?.move(1),
  Backspace: () => current?.move(-1),
  Enter: () => current?.form.requestSubmit(),
};

// Digits go by the key's place, since AZERTY needs Shift for them and a number pad needs NumLock.
function keyOf({ key, code }) {
  const digit = /^\d$/.test(key) ? key : code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  if (digit && key !== "?") return digit;
  if (/^\P{ASCII}$/u.test(key)) return code.replace("Key", "").toLowerCase();
  return key.length === 1 ? key.toLowerCase() : key;
}

function onKey(event) {
  lastActive = Date.now();
  const { target } = event;
  if (target.matches("textarea")) {
    if (event.key === "Escape") target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) actions.Enter();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  let key = keyOf(event);
  if (key === "Enter" && target.matches("a, button:not(.primary)")) return;
  if (key.startsWith("Arrow") && target.matches(".frame, .brief > *")) return;
  if (current?.isPair) key = PAIR_KEYS[key] ?? key;
  const action = /^\d$/.test(key) ? () => current?.press(key) : actions[key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
}

document.documentElement.classList.add("scripted");
document.addEventListener("keydown", onKey);
desk.addEventListener("submit", submit);
desk.addEventListener("click", (event) => {
  lastActive = Date.now();
  const button = event.target.closest("[data-action]");
  if (!button) return;
  event.preventDefault();
  if (event.detail) button.blur(); // After a click, Enter should save, not click again.
  actions[button.dataset.action]();
});
addEventListener("online", send);
addEventListener("beforeunload", (event) => outbox.wouldLoseSomething && event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden || send());
setInterval(() => Date.now() - lastActive < RENEW_MS && send(), RENEW_MS);

const first = desk.querySelector("form[data-review]");
if (first) show(answered.has(first.elements.token.value) ? null : new Card(first));
if (first || answered.size) send();
