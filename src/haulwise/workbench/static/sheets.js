// A mine's tables, with each mistake beside its cell. Blocks of cells can be pasted from a spreadsheet.
import { button, element, fill } from "./dom.js";

const PAGE = 100; // rows at once

export class Sheets {
  /** `sheets` are as the server gives them, and are edited in place. */
  constructor(sheets, onEdit) {
    Object.assign(this, { sheets, onEdit, mistakes: [], first: 0, search: "", allColumns: false });
    this.sheet = sheets.find(sheet => sheet.christens) ?? sheets[0];
    this.list = element("div.list.sheets");
    this.card = element("section.card");
    this.element = element("div.split", {}, this.list, this.card);
    this.draw();
  }

  /** As a workbook would have them: headings first, and settings down the page. */
  get tables() {
    return Object.fromEntries(this.sheets.map(({ name, upright, columns, rows }) => {
      const headings = columns.map(column => column.heading);
      return [name, upright ? [["Setting", "Value"], ...headings.map((heading, k) => [heading, rows[0][k]])] : [headings, ...rows]];
    }));
  }

  open(sheet, first = 0) {
    Object.assign(this, { sheet, first, search: "" });
    this.draw();
  }

  /** The row and column that a mistake is in. The server counts the headings as a row. */
  placeOf(mistake) {
    const sheet = this.sheets.find(each => each.name === mistake.sheet);
    if (!sheet || mistake.row === null) return { sheet };
    return sheet.upright ? { sheet, row: 0, column: mistake.row - 1 } : { sheet, row: mistake.row - 1, column: mistake.column ?? 0 };
  }

  mark(mistakes) {
    this.mistakes = mistakes.map(mistake => ({ ...this.placeOf(mistake), text: mistake.text }));
    this.drawList();
    for (const input of this.card.querySelectorAll("td input")) {
      const own = this.mistakes.find(each => each.sheet === this.sheet && each.row === input.row && each.column === input.column);
      input.setAttribute("aria-invalid", Boolean(own));
      input.nextElementSibling.textContent = own?.text ?? "";
    }
    this.reported = mistakes;
  }

  reveal(mistake) {
    const { sheet, row = 0, column } = this.placeOf(mistake);
    this.open(sheet, row - (row % PAGE));
    this.focus(row, column);
  }

  focus(row, column) {
    const input = [...this.card.querySelectorAll("td input")].find(each => each.row === row && each.column === column);
    input?.focus();
    input?.select();
  }

  drawList() {
    const inUse = this.sheets.filter(sheet => sheet.rows.length);
    const rest = this.sheets.filter(sheet => !sheet.rows.length).sort((a, b) => Boolean(a.parent) - Boolean(b.parent));
    const item = sheet => {
      const wrong = this.mistakes.some(each => each.sheet === sheet);
      const kind = (sheet.rows.length ? (sheet.parent ? ".child" : "") : ".empty") + (wrong ? ".problem" : "");
      const count = sheet.rows.length && !sheet.upright ? ` (${sheet.rows.length.toLocaleString("en")})` : "";
      const label = (wrong ? "⚠ " : "") + sheet.name + count;
      return element(`button${kind}`, { type: "button", "aria-current": sheet === this.sheet, onclick: () => this.open(sheet) }, label);
    };
    fill(this.list, inUse.map(item), element("small", {}, "Not in use"), rest.map(item));
  }

  draw() {
    const { sheet } = this;
    this.grid = element("div.grid");
    this.help = element("p.quiet", {}, "Click a cell to see what it means. An empty cell takes its default.");
    this.paging = element("div.row");
    const all = element("input", { type: "checkbox", checked: this.allColumns });
    all.onchange = () => ((this.allColumns = all.checked), this.drawGrid());
    const search = element("input", { type: "search", placeholder: "Find", "aria-label": "Find rows" });
    search.oninput = () => (Object.assign(this, { search: search.value.toLowerCase(), first: 0 }), this.drawGrid());
    fill(this.card,
      element("div.row", {},
        element("div.grow", {}, element("h2", {}, sheet.name), element("small", {}, sheet.help)),
        sheet.rows.length > 12 && search,
        sheet.shown < sheet.columns.length && element("label", {}, all, sheet.upright ? " All settings" : " All columns")),
      this.grid, element("div.row", {}, element("div.grow", {}, this.help), this.paging));
    this.drawGrid();
  }

  drawGrid() {
    const { sheet } = this;
    const inUse = k => k < sheet.shown || sheet.rows.some(row => row[k]) || this.mistakes.some(each => each.sheet === sheet && each.column === k);
    this.visible = [...sheet.columns.keys()].filter(k => this.allColumns || inUse(k));
    const names = this.sheets.filter(each => each.christens).flatMap(each => each.rows.map(row => row[0]));
    const suggestions = this.visible.map(k => [k, sheet.columns[k].refers ? names : sheet.columns[k].choices])
      .map(([k, values]) => element("datalist", { id: `choices-${k}` }, values.map(value => element("option", { value }))));
    fill(this.grid, element("table.cells", {}, sheet.upright ? this.rowsDown() : this.rowsAcross()), suggestions);
    this.mark(this.reported ?? []);
  }

  rowsDown() {
    return element("tbody", {}, this.visible.map(k => element("tr", {},
      element("th", {}, this.sheet.columns[k].heading), this.cell(0, k), element("td.quiet", {}, this.sheet.columns[k].help))));
  }

  rowsAcross() {
    const { sheet } = this;
    const found = (this.found = [...sheet.rows.keys()].filter(k => sheet.rows[k].join(" ").toLowerCase().includes(this.search)));
    const turn = by => () => ((this.first += by), this.drawGrid());
    fill(this.paging,
      found.length > PAGE && `Rows ${this.first + 1} to ${Math.min(this.first + PAGE, found.length)} of ${found.length}`,
      this.first > 0 && button("Earlier", turn(-PAGE)),
      this.first + PAGE < found.length && button("Later", turn(PAGE)),
      button("Add a row", () => this.insert(sheet.rows.length, sheet.columns.map(() => ""))));
    const headings = this.visible.map(k => element("th", { title: sheet.columns[k].help }, sheet.columns[k].heading));
    return [
      element("thead", {}, element("tr", {}, headings, element("th"))),
      element("tbody", {}, found.slice(this.first, this.first + PAGE).map(row => element("tr", {},
        this.visible.map(k => this.cell(row, k)),
        element("td", {}, button("Copy", () => this.insert(row + 1, [...sheet.rows[row]]))),
        element("td", {}, button("Delete", () => (sheet.rows.splice(row, 1), this.rowsMoved())))))),
    ];
  }

  insert(row, cells) {
    this.sheet.rows.splice(row, 0, cells);
    Object.assign(this, { search: "", first: row - (row % PAGE) });
    this.rowsMoved();
    this.focus(row, 0);
  }

  rowsMoved() {
    this.reported = [];
    this.onEdit();
    this.drawGrid();
  }

  cell(row, column) {
    const { sheet } = this, about = sheet.columns[column], value = sheet.rows[row][column];
    const label = sheet.upright ? about.heading : `${about.heading}, row ${row + 1}`;
    const input = element(about.number ? "input.number" : "input", { value, row, column, "aria-label": label });
    if (about.refers || about.choices.length) input.setAttribute("list", `choices-${column}`);
    input.style.minWidth = `${Math.min(Math.max(value.length + 7, 12), 60)}ch`;
    let before = value;
    input.onfocus = () => (this.help.textContent = `${about.heading}: ${about.help || sheet.help}`);
    input.oninput = () => ((sheet.rows[row][column] = input.value), this.onEdit());
    input.onchange = () => {
      if (sheet.christens && column === 0) this.rename(sheet, before, input.value);
      before = input.value;
    };
    input.onkeydown = event => {
      const by = event.shiftKey ? -1 : 1;
      if (event.key === "Enter") sheet.upright ? this.focus(0, column + by) : this.focus(row + by, column);
    };
    input.onpaste = event => this.paste(event, row, column);
    return element("td", {}, input, element("p.problem"));
  }

  /** Every other sheet follows a new name, unless the old one still has a row. */
  rename(renamed, before, after) {
    if (!before || !after.trim() || renamed.rows.some(row => row[0] === before)) return;
    for (const { columns, rows } of this.sheets) {
      for (const k of [...columns.keys()].filter(k => columns[k].refers)) {
        for (const row of rows) row[k] = row[k].split(/\s*;\s*/).map(name => (name === before ? after : name)).join("; ");
      }
    }
    this.onEdit();
  }

  paste(event, row, column) {
    const lines = event.clipboardData.getData("text").replace(/\r?\n$/, "").split(/\r?\n/).map(line => line.split("\t"));
    if (lines.length === 1 && lines[0].length === 1) return;
    event.preventDefault();
    const { sheet } = this, columns = this.visible.slice(this.visible.indexOf(column));
    if (lines.some(cells => cells.length > (sheet.upright ? 1 : columns.length)) || (sheet.upright && lines.length > columns.length)) {
      this.help.textContent = "That block is larger than the cells from here on, so nothing was pasted.";
      return;
    }
    if (sheet.upright) lines.forEach(([text], k) => (sheet.rows[0][columns[k]] = text));
    else this.pasteRows(lines, row, columns);
    this.rowsMoved();
  }

  /** Only the rows that Find shows are written over. Lines beyond them become new rows. */
  pasteRows(lines, first, columns) {
    const { sheet } = this, shown = this.found.filter(row => row >= first), names = sheet.rows.map(row => row[0]);
    lines.forEach((cells, k) => {
      const row = shown[k] ?? sheet.rows.push(sheet.columns.map(() => "")) - 1;
      cells.forEach((text, j) => (sheet.rows[row][columns[j]] = text));
    });
    // A name that another row had before is no new name, so the other sheets do not follow it.
    if (sheet.christens) names.forEach((name, row) => names.includes(sheet.rows[row][0]) || this.rename(sheet, name, sheet.rows[row][0]));
  }
}
