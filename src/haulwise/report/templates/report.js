// Draws a report's charts, and rearranges it for paper whenever it is printed.
const PAPER = 680; // pixels inside the margins of A4, which is narrower than Letter, less a little to spare
const ROW_NUMBERS = 45; // pixels
const PRINTED_SCALE = 0.76; // of a chart
const SMALLEST_TABLE = 0.8; // times its usual size. One that is still too wide is printed in parts
const SHORT_LISTING = 60; // lines. A longer one is printed only if the reader has opened it

const charts = [...document.querySelectorAll(".chart")].map(element => {
  const { traces, layout } = JSON.parse(element.nextElementSibling.textContent);
  const axis = { automargin: true, gridcolor: "#eceef2", separatethousands: true, exponentformat: "none" };
  const template = { layout: {
    font: { family: "system-ui, sans-serif", color: "#1c2430" },
    margin: { l: 60, r: 20, t: 10, b: 50 },
    legend: { orientation: "h", yanchor: "bottom", y: 1.02, traceorder: "normal" },
    xaxis: axis,
    yaxis: axis,
  } };
  const whole = { height: 360, template, ...layout };
  element.style.minHeight = `${whole.height}px`; // so that the page does not move as its charts appear
  return { element, traces, layout: whole };
});

// One at a time, and the nearest to the reader first, so that a long page can be read while the rest are drawn.
async function drawCharts() {
  const distance = chart => Math.abs(chart.element.getBoundingClientRect().top);
  const waiting = [...charts];
  while (waiting.length) {
    const { element, traces, layout } = waiting.sort((a, b) => distance(a) - distance(b)).shift();
    await Plotly.newPlot(element, traces, structuredClone(layout), { responsive: true, displayModeBar: false });
    await new Promise(resume => setTimeout(resume));
  }
}
const chartsDrawn = drawCharts();

const undoings = [];

// A browser prints without waiting for a chart to resize, so each is drawn again for the width that it will have.
function chartForPaper({ element, traces, layout }) {
  const width = (element.closest(".wide") ? PAPER : PAPER / 2) / PRINTED_SCALE;
  const copy = Object.assign(document.createElement("div"), { className: "printed-chart" });
  element.before(copy);
  Plotly.newPlot(copy, structuredClone(traces), { ...structuredClone(layout), width }, { staticPlot: true });
  copy.style.aspectRatio = width / layout.height;
  for (const svg of copy.querySelectorAll("svg.main-svg")) svg.setAttribute("viewBox", `0 0 ${width} ${layout.height}`);
  undoings.push(() => {
    Plotly.purge(copy);
    copy.remove();
  });
}

// The columns of each part of a table. Every part begins with the columns that name a row.
function columnsThatFit(widths, labels, room) {
  const widthOf = columns => columns.reduce((sum, column) => sum + widths[column], 0);
  const columns = [...widths.keys()], names = columns.slice(0, Math.max(labels, 1));
  while (names.length > 1 && widthOf(names) > room / 2) names.pop();
  const parts = [[...names]];
  for (const column of columns.slice(names.length)) {
    if (widthOf([...parts.at(-1), column]) > room && parts.at(-1).length > names.length) parts.push([...names]);
    parts.at(-1).push(column);
  }
  return parts;
}

function partOf(table, columns, caption) {
  const part = table.cloneNode(true);
  part.createCaption().textContent = caption;
  [...part.rows].forEach((row, number) => {
    row.replaceChildren(...[...row.cells].filter((_, column) => columns.includes(column)));
    row.insertCell(0).textContent = number || "Row"; // names may repeat, so this is what matches the parts' rows
  });
  return part;
}

function tableForPaper(table) {
  table.classList.add("measuring");
  const widths = [...table.rows[0].cells].map(cell => cell.getBoundingClientRect().width);
  const scale = PAPER / table.offsetWidth;
  table.classList.remove("measuring");
  if (scale >= 1) return;
  if (scale >= SMALLEST_TABLE) {
    table.style.zoom = 0.98 * scale;
    undoings.push(() => { table.style.zoom = ""; });
    return;
  }
  const parts = columnsThatFit(widths, table.tHead.querySelectorAll(".label").length, PAPER - ROW_NUMBERS);
  const holder = table.parentElement;
  holder.replaceChildren(...parts.map(
    (columns, k) => partOf(table, columns, `Part ${k + 1} of ${parts.length}, as the table is wider than the page`),
  ));
  undoings.push(() => holder.replaceChildren(table));
}

function listingForPaper(listing) {
  if (listing.dataset.lines > SHORT_LISTING) return;
  listing.open = true;
  undoings.push(() => { listing.open = false; });
}

function backToScreen() {
  for (const undo of undoings.splice(0)) undo();
}

addEventListener("beforeprint", () => {
  backToScreen();
  charts.forEach(chartForPaper);
  document.querySelectorAll("table").forEach(tableForPaper);
  document.querySelectorAll("details:not([open])").forEach(listingForPaper);
});
addEventListener("afterprint", backToScreen);
