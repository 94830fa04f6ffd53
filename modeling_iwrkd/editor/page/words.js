// The word list: the most frequent forms that have no tag yet.

import { call, inTurn } from "./api.js";
import { ranked } from "./cells.js";
import { ask } from "./chooser.js";
import { byId, classes, fill, html, isolated } from "./dom.js";
import { TAGS } from "./meanings.js";
import { state, watch } from "./state.js";

const [body, note, more] = ["forms", "words-note", "more-forms"].map(byId);
const STRETCH = 50;
const NO_TAG = { name: "none", meaning: "take the tag off, and leave this form to the parser" };

function say(text, isError = false) {
  note.textContent = text;
  note.className = isError ? "error" : "quiet";
}

function example({ words, glosses, place, translation, isRightToLeft }) {
  const pair = (word, at) =>
    html(
      "span",
      { class: classes("pair", at === place && "found") },
      html("bdi", {}, word),
      glosses[at] && html("bdi", { class: "gloss" }, glosses[at]),
    );
  const line = html("div", { dir: isRightToLeft ? "rtl" : "ltr" }, words.map(pair));
  return html(
    "div",
    { class: "example" },
    line,
    translation && html("p", { dir: "auto", class: "quiet" }, translation),
  );
}

function row({ form, uses, guess, examples }) {
  let tags = [];
  const button = html("button", { click: choose });

  function draw() {
    button.className = classes("tag", tags.length ? "own" : "guess");
    button.textContent = tags.join(" / ") || `${guess}?`;
    button.setAttribute("aria-label", `Tag of ${form}: ${tags.join(" or ") || `none yet, perhaps ${guess}`}`);
  }

  function choose() {
    const options = [...ranked([[guess]], Object.keys(TAGS), (tag) => TAGS[tag]), ...(tags.length ? [NO_TAG] : [])];
    const tick = tags.length ? `Keep ${tags.join(" / ")} too: the form has several readings` : null;
    ask({ title: `Tag of ${isolated(form)}`, options, tick, anchor: button, then: save });
  }

  function save(tag, keepsOthers) {
    const wanted = tag === NO_TAG.name ? [] : [...new Set([...(keepsOthers ? tags : []), tag])];
    (button.closest("tr").nextElementSibling?.querySelector("button") ?? more).focus();
    inTurn(() =>
      call("tag", { form, tags: wanted }).then(
        () => {
          tags = wanted;
          draw();
        },
        (error) => {
          say(error.message, true);
          note.scrollIntoView({ block: "nearest" });
        },
      ),
    );
  }

  draw();
  const cells = [
    html("td", {}, uses.toLocaleString("en")),
    html("td", {}, button),
    html("td", {}, examples.map(example)),
  ];
  return html("tr", {}, html("th", { scope: "row" }, html("bdi", {}, form)), cells);
}

async function load() {
  const shown = new Set([...body.querySelectorAll("th")].map((cell) => cell.textContent));
  const count = body.querySelectorAll(".tag.guess").length + STRETCH;
  say("Finding the most frequent forms…");
  more.hidden = true;
  try {
    const { forms, file } = await call("forms", { count });
    const rows = forms.filter(({ form }) => !shown.has(form)).map(row);
    body.append(...rows);
    more.hidden = forms.length < count;
    say(
      body.children.length
        ? `A tag counts wherever its form occurs, and is saved at once in ${file}.`
        : "Every form has a tag.",
    );
    rows[0]?.querySelector("button").focus();
  } catch (error) {
    say(error.message, true);
  }
}

watch(["view"], () => state.view === "words" && !body.children.length && load());
more.addEventListener("click", () => inTurn(() => null).then(load));
body.addEventListener("keydown", (event) => {
  const sibling = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!sibling) return;
  event.preventDefault();
  event.target.closest("tr")[sibling]?.querySelector("button").focus();
});
