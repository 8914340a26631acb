// Sorts a report's table by the column whose heading is chosen: up, then down, then as it was.

const NEXT_ORDER = { ascending: "descending", descending: null };
const collator = new Intl.Collator("en", { numeric: true });

function sort(table, rows, heading) {
  const current = heading.getAttribute("aria-sort");
  const order = current ? NEXT_ORDER[current] : "ascending";
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  if (!order) return table.tBodies[0].append(...rows);
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const textOf = (row) => row.cells[heading.cellIndex].textContent.trim();
  const figureOf = (row) => parseFloat(textOf(row).replaceAll(",", ""));
  const byName = (a, b) => sign * collator.compare(textOf(a), textOf(b));
  // A dash is no figure, and goes last either way.
  const byFigure = (a, b) => isNaN(figureOf(a)) - isNaN(figureOf(b)) || sign * (figureOf(a) - figureOf(b));
  table.tBodies[0].append(...rows.toSorted(heading.cellIndex ? byFigure : byName));
}

for (const table of document.querySelectorAll(".figures")) {
  const rows = [...table.tBodies[0].rows];
  for (const heading of rows.length > 1 ? table.tHead.rows[0].cells : []) {
    const button = Object.assign(document.createElement("button"), { textContent: heading.textContent });
    button.addEventListener("click", () => sort(table, rows, heading));
    heading.replaceChildren(button);
  }
}
