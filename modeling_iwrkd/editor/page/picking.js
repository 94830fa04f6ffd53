// Picking a word and then its head, by mouse or by keyboard.

import { change } from "./actions.js";
import { state, update } from "./state.js";

/** The first word that is picked becomes the dependent, and the second its head. Picking it again lets it go. */
export function pick(number) {
  if (state.picked === null) update({ picked: number, cursor: number, note: null });
  else if (state.picked === number) update({ picked: null, cursor: number });
  else attach(state.picked, number);
}

export function attach(word, head) {
  update({ cursor: word });
  change("head", { word, value: head });
}

export function letGo() {
  update({ cursor: state.picked ?? state.cursor, picked: null });
}

let typed = { digits: "", time: 0 };

/** Digits that follow each other closely are the number of the word to go to. Gives false for a leading 0. */
export function typeDigit(digit) {
  const digits = (performance.now() - typed.time < 900 ? typed.digits : "") + digit;
  const number = [digits, digit].map(Number).find((one) => one <= state.sentence.words.length);
  typed = { digits: number ? String(number) : "", time: performance.now() };
  if (number) update({ cursor: number });
  return digits !== "0";
}

export function forgetDigits() {
  typed.digits = "";
}

/** Lets the elements with `data-pick` inside `area` be clicked one after the other, or dragged onto each other. */
export function allowPicking(area) {
  const wordOf = (event) => Number(event.target.closest("[data-pick]")?.dataset.pick) || null;
  let pressed = null;
  area.addEventListener("click", (event) => wordOf(event) && pick(wordOf(event)));
  area.addEventListener("pointerdown", (event) => (pressed = event.button === 0 ? wordOf(event) : null));
  area.addEventListener("pointerover", (event) => {
    const word = wordOf(event);
    if (word && pressed && word !== pressed) update({ picked: pressed });
    if (word && state.picked && area.id === "tree") update({ cursor: word });
  });
  addEventListener("pointerup", (event) => {
    const word = area.contains(event.target) && wordOf(event);
    if (word && pressed && word !== pressed) attach(pressed, word);
    pressed = null;
  });
}
