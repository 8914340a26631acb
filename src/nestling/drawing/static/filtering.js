// Filters each list of misses in a report by a label, or by a cell of a confusion matrix.

const select = document.querySelector("#label");
const cellOption = new Option();
const lists = [...document.querySelectorAll("#misses details")];

function filter() {
  const chosen = new Set(select.value.split(" "));
  for (const list of lists) {
    const misses = list.querySelectorAll("article");
    let shown = 0;
    for (const miss of misses) {
      miss.hidden = select.value !== "" && !miss.dataset.keys.split(" ").some((key) => chosen.has(key));
      shown += !miss.hidden;
    }
    const counts = select.value ? [shown, misses.length] : [shown];
    list.querySelector("output").textContent = counts.map((count) => count.toLocaleString("en")).join(" of ");
  }
  document.querySelector("#misses").scrollIntoView();
}

select.addEventListener("change", filter);
document.querySelector("#confusions").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  select.add(Object.assign(cellOption, { text: target.title, value: target.dataset.keys }), 1);
  select.selectedIndex = 1;
  for (const list of lists) list.open = list === lists.at(-1); // the cell counts that list alone
  filter();
  select.focus();
});
