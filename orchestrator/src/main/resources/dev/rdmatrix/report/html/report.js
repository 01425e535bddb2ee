// Conveniences only: the whole report can be read without them.
"use strict";

const cells = [...document.querySelectorAll(".cell")];
const search = document.getElementById("search");
const trouble = document.getElementById("trouble");

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const cell of cells) {
    const text = `${cell.firstElementChild.textContent} ${cell.dataset.vars}`.toLowerCase();
    cell.hidden =
      (trouble.checked && cell.dataset.tone === "good") || !words.every((word) => text.includes(word));
  }
  const shown = cells.filter((cell) => !cell.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${cells.length} cells`;
}

function reveal(hash) {
  const cell = cells.find((it) => hash === `#${encodeURIComponent(it.id)}`);
  if (cell) {
    cell.hidden = false;
    cell.open = true;
    cell.scrollIntoView();
    cell.firstElementChild.focus({ preventScroll: true });
  }
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that came over plain HTTP has no clipboard.
    button.textContent = "Selected: press Ctrl+C";
  }
  button.classList.add("used");
}

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
}

// The grid is one stop for Tab however many cells it has, and the arrows move inside it.
function steerGrid() {
  const tiles = [...document.querySelectorAll(".tile")];
  const stopAt = (current) => tiles.forEach((tile) => (tile.tabIndex = tile === current ? 0 : -1));
  const column = (tile) => tile.parentElement.cellIndex;
  const grid = document.querySelector(".grid");
  stopAt(tiles[0]);
  grid.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!step || event.altKey || !tiles.includes(event.target)) {
      return;
    }
    const sideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
    const line = sideways ? tiles : tiles.filter((tile) => column(tile) === column(event.target));
    const next = line[line.indexOf(event.target) + step] ?? event.target;
    stopAt(next);
    next.focus();
    event.preventDefault();
  });
}

document.addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.getAttribute("href");
  if (event.target.matches(".copy")) {
    copy(event.target);
  } else if (hash?.startsWith("#cell-") && !event.ctrlKey && !event.metaKey) {
    // The browser's own jump would leave the cell folded and take the focus from it.
    event.preventDefault();
    history.pushState(null, "", hash);
    reveal(hash);
  }
});
addEventListener("hashchange", () => reveal(location.hash));
search.addEventListener("input", filter);
trouble.addEventListener("change", filter);
document.getElementById("theme").addEventListener("click", switchTheme);
steerGrid();
reveal(location.hash);
